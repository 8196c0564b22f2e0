package io.etcdtls.planfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.etcdtls.cluster.Failure;
import io.etcdtls.tls.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps docs/plan.schema.json and docs/plan.md in step with the reader. */
class PlanSchemaTest {
    private static final Path SCHEMA = Path.of("docs/plan.schema.json");
    private static final Path FILE = Path.of("plan.yaml");
    private static final String SMALLEST = "version: 1\ncluster-id: '1234'\nmembers:\n  - name: m1\n    host: m1\n";

    static Stream<Arguments> sections() {
        return Stream.of(
                Arguments.of("", PlanReader.KEYS),
                Arguments.of("/properties/members/items", PlanReader.MEMBER_KEYS),
                Arguments.of("/properties/certificates", PlanReader.CERTIFICATE_KEYS),
                Arguments.of("/properties/applications/items", PlanReader.APPLICATION_KEYS),
                Arguments.of("/properties/settings", Policy.KEYS),
                Arguments.of("/properties/hosts", PlanReader.HOST_KEYS),
                Arguments.of("/properties/etcd", PlanReader.ETCD_KEYS));
    }

    @ParameterizedTest
    @MethodSource("sections")
    void theSchemaAndTheManualHaveTheReadersKeys(String pointer, List<String> keys) throws IOException {
        assertThat(new ObjectMapper()
                        .readTree(SCHEMA.toFile())
                        .at(pointer + "/properties")
                        .fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(keys);
        assertThat(Files.readString(Path.of("docs/plan.md")))
                .contains(keys.stream().map(key -> "| `" + key + "` |").toList());
    }

    @Test
    void aWrittenPlanIsValid() throws IOException {
        Plan plan = PlanReader.parse(FILE, SMALLEST + """
                    unit: etcd@main.service
                  - {name: m2, host: ops@m2, restart-command: /etc/init.d/etcd restart, environment-file: /etc/etcd.env}
                only: clients
                plaintext: loopback
                canary: 1500ms
                client-certificates: false
                advertise-https: true
                allow-downtime: true
                hosts: {sudo: false, tls-folder: /etc/pki/etcd, state-folder: /srv/etcdtls}
                etcd: {user: root, api: v2}
                settings: {cipher-suites: [A, B], tls-max-version: "", listen-metrics-urls: "http://{address}:2381"}
                applications:
                  - {name: patroni, hosts: [db1, "ops@db2:22"], folder: /etc/p, reload: "a, 'b' # }", common-name: no}
                """);

        String written = PlanWriter.write(plan, Map.of("m1", "leader"));
        assertThat(complaints(written)).isEmpty();
        assertThat(PlanReader.parse(FILE, written).applications())
                .containsExactly(new PlannedApplication(
                        "patroni", List.of("db1", "ops@db2:22"), "/etc/p", "root", "a, 'b' # }", false));
    }

    @Test
    void everyReadyPlanIsValid() throws IOException {
        List<Path> plans;
        try (Stream<Path> files = Files.list(Path.of("playbooks"))) {
            plans = files.filter(file -> file.toString().endsWith(".yaml")).toList();
        }

        assertThat(plans)
                .isNotEmpty()
                .allSatisfy(
                        plan -> assertThat(complaints(Files.readString(plan))).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plaintxt: close",
                "plaintext: shut",
                "canary: soon",
                "applications: {name: a}",
                "applications: [{name: a, hosts: [], folder: /a}]",
                "applications: [{name: a, hosts: [h]}]",
                "applications: [{name: a, hosts: [h], folder: a}]",
                "applications: [{name: ../a, hosts: [h], folder: /a}]",
                "applications: [{name: client, hosts: [h], folder: /a}]",
                "applications: [{name: a, hosts: [h], folder: /a, owner: -R}]",
                "spare-port: 70000",
                "allow-downtime: perhaps",
                "hosts: {state-folder: relative}",
                "etcd: {user: 'root:secret'}",
                "certificates: {on-hosts: true}",
                "    environment-file: /etc/etcd.env",
                "    unit: etcd\n    restart-command: reboot",
                "  - name: m2"
            })
    void whatTheReaderRefusesTheSchemaRefuses(String lines) throws IOException {
        assertThatThrownBy(() -> PlanReader.parse(FILE, SMALLEST + lines)).isInstanceOf(Failure.class);
        assertThat(complaints(SMALLEST + lines)).isNotEmpty();
    }

    private static List<?> complaints(String plan) throws IOException {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Files.readString(SCHEMA))
                .validate(plan, InputFormat.YAML);
    }
}
