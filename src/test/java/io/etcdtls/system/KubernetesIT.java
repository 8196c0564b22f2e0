package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.host.Script;
import io.etcdtls.lab.ApiServer;
import io.etcdtls.lab.ApiWitness;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The walk in docs/clients.md, with a real kube-apiserver that takes writes and serves a watch throughout. */
class KubernetesIT {
    private static final String CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";

    @Test
    void movesByThePrintedChangeAndLosesNothing(@TempDir Path folder) throws Exception {
        try (Lab lab = Lab.builder().start()) {
            Desk desk = new Desk(lab, folder);
            String servers = desk.url("http", 2) + "," + desk.url("http", 1) + "," + desk.url("http", 3);
            ApiServer server = ApiServer.inUnit(lab, 1, "--etcd-servers=" + servers);
            desk.plan("--canary", "2s");
            try (ApiWitness witness = new ApiWitness(server)) {
                try (Stream<String> watch = watch(server)) {
                    desk.run("migrate").expect(0);
                    assertMissedNothing(server, watch, "migrated");
                }

                String printed = Tool.run("clients", "-f", desk.planFile().toString(), "--watch", "2s")
                        .expect(0)
                        .out();
                assertThat(printed)
                        .contains("+ --etcd-servers=" + servers.replace("http:", "https:"))
                        .doesNotContain("token-auth-file", "sa.key");
                String change = printed.substring(printed.indexOf("To move kube-apiserver on m1"))
                        .strip();

                JsonNode json = new ObjectMapper()
                        .readTree(Tool.run("clients", "-f", desk.planFile().toString(), "--watch", "0s", "-o", "json")
                                .expect(0)
                                .out());
                assertThat(json.path("version").asInt()).isOne();
                assertThat(json.at("/clients/0/process").asText()).contains("kube-apiserver");
                assertThat(json.at("/changes/0/edits/0/from").asText()).isEqualTo(servers);

                desk.edit("plaintext: keep", "plaintext: close");
                long etcd = lab.pid(1);
                Result refused = desk.run("migrate").expect(3);
                assertThat(refused.out()).contains(change);
                assertThat(refused.err()).contains("error plaintext-client", "kube-apiserver.service");
                assertThat(lab.pid(1)).isEqualTo(etcd);

                desk.edit("plaintext: close", "plaintext: keep");
                apply(desk, change);
                server.awaitReady();
                assertExpiryReadsItsFile(desk);
                desk.edit("plaintext: keep", "plaintext: close");
                try (Stream<String> watch = watch(server)) {
                    desk.run("migrate").expect(0);
                    assertMissedNothing(server, watch, "closed");
                }
                etcd = lab.pid(1);
                assertThat(desk.run("revert").expect(3).words()).contains("error tls-client", "kube-apiserver.service");
                assertThat(lab.pid(1)).isEqualTo(etcd);

                ApiWitness.Report report = witness.finish();
                System.out.println(change + "\n" + report);
                assertThat(report.lost()).isZero();
            }
            lab.assertMutualTls(desk.pki());
        }
    }

    /** With the plan it is an application, and without it a client that is recognised. */
    private static void assertExpiryReadsItsFile(Desk desk) {
        String file = "/etc/kubernetes/pki/etcd-client/kube-apiserver.pem";
        assertThat(Tool.run("certs", "expiry", "-f", desk.planFile().toString())
                        .expect(0)
                        .out())
                .containsOnlyOnce(file)
                .containsPattern("m1 +application .*" + file);
        assertThat(Tool.run(
                                "certs",
                                "expiry",
                                "--host",
                                "m1",
                                "--certs",
                                desk.pki().toString())
                        .expect(0)
                        .out())
                .containsPattern("m1 +kube-apiserver .*" + file);
    }

    /** Does what the text says, and knows nothing else about the host. */
    private static void apply(Desk desk, String change) throws IOException {
        Lab lab = desk.lab();
        Files.writeString(
                desk.planFile(),
                "applications:\n" + found(change, "^ +- \\{name: .*").get(0).group() + "\n",
                StandardOpenOption.APPEND);
        desk.shell(Script.quote(Tool.LAUNCHER.toString())
                        + found(change, "^ +etcdtls( migrate .*)").get(0).group(1))
                .expect(0);
        Path unit =
                lab.root(1).resolve(found(change, "change to /(\\S+):$").get(0).group(1));
        String old = found(change, "^ +- (--.*)").get(0).group(1);
        String flags =
                found(change, "^ +\\+ (.*)").stream().map(line -> line.group(1)).collect(Collectors.joining(" "));
        Files.writeString(unit, Files.readString(unit).replace(old, flags));
        lab.must(1, found(change, "^ +(systemctl .*)").get(0).group(1));
    }

    private static List<MatchResult> found(String text, String pattern) {
        return Pattern.compile(pattern, Pattern.MULTILINE)
                .matcher(text)
                .results()
                .toList();
    }

    /** It starts with the objects that exist. The server ends it after the timeout, so a missing event cannot hang the test. */
    private static Stream<String> watch(ApiServer server) {
        return server.stream(CONFIG_MAPS + "?watch=true&timeoutSeconds=600");
    }

    /** The one watch, never opened again, has told of every object that was stored before a last one. */
    private static void assertMissedNothing(ApiServer server, Stream<String> watch, String last) throws IOException {
        List<String> stored = new ObjectMapper()
                .readTree(server.awaitReady().get(CONFIG_MAPS).orElseThrow())
                .findValuesAsText("name");
        String path = CONFIG_MAPS + "/" + last;
        Desk.await(
                "a last write is stored",
                () -> server.create(CONFIG_MAPS, "{\"metadata\": {\"name\": \"" + last + "\"}}")
                        || server.get(path).isPresent());
        List<String> seen = watch.flatMap(
                        event -> found(event, "\"name\":\"([^\"]*)\"").stream().limit(1))
                .map(name -> name.group(1))
                .takeWhile(name -> !name.equals(last))
                .toList();
        assertThat(stored).isNotEmpty();
        assertThat(seen).containsAll(stored);
    }
}
