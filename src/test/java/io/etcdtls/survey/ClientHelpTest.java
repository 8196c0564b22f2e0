package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.clients.ClientChange;
import io.etcdtls.clients.ClientHelp;
import io.etcdtls.clients.Recipe;
import io.etcdtls.clients.TlsEndpoints;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.Output;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.planfile.PlannedApplication;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The host's script runs against processes of the test's own, which only bear a client's name and arguments. */
class ClientHelpTest {
    private static final String BOTH = "http://192.0.2.1:2379,https://192.0.2.1:2379";
    private static final String SECRET = "hunter2";

    @TempDir
    Path folder;

    private static TlsEndpoints cluster(String listeners, boolean rbac, boolean onlyV2) {
        Settings member = Settings.NONE.with(
                Map.of("listen-client-urls", listeners, "advertise-client-urls", "http://192.0.2.1:2379"));
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        Pair server = issuer.leaf(
                new Issuer.Subject("server", "m1", List.of("192.0.2.1", "192.0.2.2")), issuer.authority("ca"));
        return new TlsEndpoints(List.of(member), server.chain(), true, rbac, onlyV2);
    }

    private static Optional<String> help(ClientSetup setup, String listeners) {
        return Optional.of(text(ClientHelp.of(
                        List.of(setup), ClientList.NONE, cluster(listeners, false, false), Optional.empty())))
                .filter(text -> !text.isEmpty());
    }

    private static String text(List<ClientChange> changes) {
        return Recipe.of(changes).stream()
                .flatMap(recipe -> recipe.lines().stream())
                .collect(Collectors.joining("\n"));
    }

    private static Optional<String> help(ClientSetup setup) {
        return help(setup, BOTH);
    }

    private Optional<ClientSetup> examine(String name, Map<String, String> variables, String... arguments)
            throws IOException {
        Path program = Files.writeString(folder.resolve(name), "#!/bin/sh\necho\nread -r _\n");
        assertThat(program.toFile().setExecutable(true)).isTrue();
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                .toList());
        builder.environment().putAll(variables);
        Process client = builder.start();
        try {
            assertThat(client.getInputStream().read()).isEqualTo('\n');
            ClientList.LocalProcess process = new ClientList.LocalProcess("m1", (int) client.pid(), name, "");
            Process shell =
                    new ProcessBuilder("sh", "-c", ClientSetups.script(process).text()).start();
            Output output =
                    new Output(0, new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8), "");
            assertThat(output.rows("set"))
                    .noneMatch(row -> Output.decode(row.get(0)).contains(SECRET));
            Optional<ClientSetup> setup = ClientSetups.parse(process, "host1", output);
            assertThat(setup.toString()).doesNotContain(SECRET);
            return setup;
        } finally {
            client.destroy();
        }
    }

    private String file(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text).toString();
    }

    @Test
    void anApiServerKeepsItsEndpointsAndLearnsOfOneThatNoCertificateNames() throws IOException {
        ClientSetup setup = examine(
                        "kube-apiserver",
                        Map.of(),
                        "--oidc-secret=" + SECRET,
                        "--etcd-servers",
                        "http://192.0.2.2:2379,http://lb.test:80")
                .orElseThrow();
        assertThat(help(setup).orElseThrow())
                .contains(
                        "- {name: kube-apiserver, hosts: [host1], folder: /etc/kubernetes/pki/etcd-client, owner: ",
                        "- --etcd-servers=http://192.0.2.2:2379,http://lb.test:80",
                        "+ --etcd-servers=https://192.0.2.2:2379,https://lb.test:80",
                        "names lb.test,")
                .doesNotContain("names 192");
        assertThat(help(setup, "http://192.0.2.1:2379,https://192.0.2.1:2479").orElseThrow())
                .contains("=https://192.0.2.2:2479,https://lb.test:80");
        assertThat(help(setup, "http://192.0.2.1:2379").orElseThrow()).contains("do not serve TLS yet");
    }

    @Test
    void aSilentClientWithTlsSettingsNeedsNoHelp() throws IOException {
        assertThat(help(examine(
                                "kube-apiserver",
                                Map.of(),
                                "--etcd-servers=https://192.0.2.1:2379",
                                "--etcd-certfile=/a")
                        .orElseThrow()))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPodGetsAMountUnlessItHasOne(boolean mounted) {
        ClientSetup pod = new ClientSetup(
                new ClientList.LocalProcess("m1", 1, "kube-apiserver", ""),
                ClientSetup.Program.KUBE_APISERVER,
                ClientSetup.Start.POD,
                "/etc/kubernetes/manifests/api.yaml",
                Map.of("--etcd-servers", "http://127.0.0.1:2379"),
                "",
                "host1",
                "0",
                "root",
                mounted);
        String text = help(pod).orElseThrow();
        assertThat(text).contains("to /etc/kubernetes/manifests/api.yaml:").doesNotContain("systemctl");
        assertThat(text)
                .contains(
                        "edit configmap kubeadm-config",
                        "endpoints: [\"https://127.0.0.1:2379\"]",
                        "keyFile: \"/etc/kubernetes/pki/etcd-client/kube-apiserver-key.pem\"");
        assertThat(text.contains("volumeMounts") && text.contains("hostPath")).isEqualTo(!mounted);
    }

    private String helpForPatroni(String config) throws IOException {
        return help(examine("patroni", Map.of(), file("order.yml", config)).orElseThrow())
                .orElseThrow()
                .replaceAll("\\s+", " ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"srv", "srv_domain", "discovery_srv"})
    void patroniPrefersItsRecordsToAllButAProxy(String key) throws IOException {
        String records = "etcd3:\n  " + key + ": db.test\n  srv_suffix: east\n";

        assertThat(helpForPatroni(records))
                .contains("_etcd-client-ssl-east._tcp.db.test")
                .doesNotContain("etcd3.hosts");
        assertThat(helpForPatroni(records + "  hosts: 192.0.2.1:2379"))
                .contains("_etcd-client-ssl-east._tcp.db.test", "+ etcd3.protocol: https");
        assertThat(helpForPatroni(records + "  url: http://192.0.2.1:2379"))
                .contains("_etcd-client-ssl", "+ etcd3.url: https://192.0.2.1:2379");
        assertThat(helpForPatroni(records + "  proxy: http://192.0.2.1:2379"))
                .contains("+ etcd3.proxy: https://")
                .doesNotContain("_etcd-client-ssl");
    }

    @Test
    void patroniPrefersHostsToAUrlAndItsV2SectionToTheOther() throws IOException {
        assertThat(helpForPatroni("etcd3:\n  url: http://192.0.2.1:2379\n  hosts: [\"http://192.0.2.2:2379\"]"))
                .contains("+ etcd3.hosts: https://192.0.2.2:2379", "+ etcd3.url: https://192.0.2.1:2379");
        assertThat(helpForPatroni("etcd3:\n  host: 192.0.2.1\netcd:\n  host: 192.0.2.1"))
                .contains("+ etcd.protocol: https")
                .doesNotContain("etcd3.");
    }

    @Test
    void patroniIsChangedInItsFileUnlessAVariableWins() throws IOException {
        String config =
                file("shop.yml", "etcd3:\r\n  hosts: [192.0.2.1:2379, 192.0.2.2:2379]\r\n  password: " + SECRET);
        assertThat(help(examine("patroni", Map.of("PATRONI_ETCD3_PASSWORD", SECRET), config)
                                .orElseThrow())
                        .orElseThrow())
                .contains(
                        "to " + config + ":",
                        "common-name: false}",
                        "+ etcd3.protocol: https",
                        "+ etcd3.cacert: /etc/patroni/etcd/ca.pem",
                        "+ etcd3.use_proxies: true")
                .doesNotContain("etcd3.hosts");
        assertThat(help(examine("patroni", Map.of("PATRONI_ETCD3_URL", "http://192.0.2.1:2379"), config)
                                .orElseThrow())
                        .orElseThrow())
                .contains("+ PATRONI_ETCD3_URL=https://192.0.2.1:2379", "+ PATRONI_ETCD3_KEY=")
                .doesNotContain(config, "PROTOCOL");
    }

    @Test
    void apisixIsToldFromAnyOtherNginx() throws IOException {
        String config = file("conf/config.yaml", """
                deployment:
                  admin: {admin_key: [{key: %s}]}
                  etcd:
                    host:
                      - "http://192.0.2.1:2379"
                """.formatted(SECRET));
        assertThat(examine("nginx", Map.of(), "-p", folder.toString())).isEmpty();
        file("conf/nginx.conf", "init_by_lua_block { apisix = require('apisix') }");
        assertThat(help(examine("nginx", Map.of(), "-p", folder.toString()).orElseThrow())
                        .orElseThrow())
                .contains(
                        "to " + config + ":",
                        "+ deployment.etcd.host: [\"https://192.0.2.1:2379\"]",
                        "+ deployment.etcd.tls.cert: /etc/apisix/etcd/apisix.pem",
                        "+ deployment.etcd.tls.sni: localhost",
                        "+ apisix.ssl.ssl_trusted_certificate: /etc/apisix/etcd/ca.pem");
    }

    private static ClientSetup patroni(int n, String owner) {
        return new ClientSetup(
                new ClientList.LocalProcess("m" + n, n, "patroni", "patroni.service"),
                ClientSetup.Program.PATRONI,
                ClientSetup.Start.HOST,
                "/etc/patroni/config.yml",
                Map.of("etcd3.hosts", "192.0.2.1:2379,192.0.2.2:2379", "etcd3.username", "shop"),
                "patroni.service",
                "db" + n,
                "10" + n,
                owner,
                false);
    }

    @Test
    void patronisHostsShareOneRecipeThatThePlanReads() throws IOException {
        TlsEndpoints cluster = cluster(BOTH, true, false);
        String text = text(ClientHelp.of(
                List.of(patroni(1, "postgres"), patroni(2, "postgres")), ClientList.NONE, cluster, Optional.empty()));

        assertThat(text)
                .containsOnlyOnce("To move patroni on m1, m2")
                .containsOnlyOnce("+ etcd3.key: /etc/patroni/etcd/patroni-key.pem")
                .containsSubsequence(
                        "applications:", "etcdtls migrate", "pause --wait", "replica", "primary", "resume --wait")
                .contains("logs in with etcd3.username")
                .doesNotContain("USER", "client-key.pem", "reload:");

        String entry =
                text.lines().filter(line -> line.contains("{name:")).findFirst().orElseThrow();
        Plan plan = PlanReader.read(Path.of(file(
                "plan.yaml",
                "version: 1\ncluster-id: \"1\"\nmembers:\n  - {name: m1, host: db1}\napplications:\n"
                        + entry.replace("/etc/patroni/etcd", "/srv/tls"))));
        assertThat(plan.applications())
                .containsExactly(
                        new PlannedApplication("patroni", List.of("db1", "db2"), "/srv/tls", "postgres", "", false));
        assertThat(text(ClientHelp.of(List.of(patroni(3, "postgres")), ClientList.NONE, cluster, Optional.of(plan))))
                .contains("hosts: [db1, db2, db3], folder: /srv/tls,", "+ etcd3.cacert: /srv/tls/ca.pem");
    }

    @Test
    void hostsWithAnotherOwnerGetAnEntryOfTheirOwn() {
        assertThat(text(ClientHelp.of(
                        List.of(patroni(1, "postgres"), patroni(2, "pg")),
                        ClientList.NONE,
                        cluster(BOTH, false, false),
                        Optional.empty())))
                .contains(
                        "name: patroni, hosts: [db1]",
                        "name: patroni-2, hosts: [db2], folder: /etc/patroni/etcd-2, owner: pg");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPatroniThatWasNotSeenGetsAWholeSectionForTheClustersApi(boolean old) {
        assertThat(text(List.of(
                        ClientHelp.usual(ClientSetup.Program.PATRONI, cluster(BOTH, true, old), Optional.empty()))))
                .contains((old ? "\n  etcd:" : "\n  etcd3:") + """

                            hosts: 192.0.2.1:2379
                            protocol: https
                            cacert: /etc/patroni/etcd/ca.pem
                            cert: /etc/patroni/etcd/patroni.pem
                            key: /etc/patroni/etcd/patroni-key.pem
                            username: USER
                            password: PASSWORD
                            use_proxies: true
                        """);
    }

    @Test
    void theOtherUsualClientsGetTheirOwnPairs() {
        String text = text(Stream.of(ClientSetup.Program.APISIX, ClientSetup.Program.KUBE_APISERVER)
                .map(program -> ClientHelp.usual(program, cluster(BOTH, false, false), Optional.empty()))
                .toList());

        assertThat(text)
                .contains(
                        """
                  deployment:
                    etcd:
                      host: ["https://192.0.2.1:2379"]
                      tls:
                """,
                        "key: /etc/apisix/etcd/apisix-key.pem\n  apisix:\n    ssl:\n",
                        "  --etcd-servers=https://192.0.2.1:2379\n",
                        "  --etcd-keyfile=/etc/kubernetes/pki/etcd-client/kube-apiserver-key.pem\n");
    }
}
