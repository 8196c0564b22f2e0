package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.clients.ClientHelp;
import io.etcdtls.clients.TlsEndpoints;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.Output;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The host's script runs against processes of the test's own, which only bear a client's name and arguments. */
class ClientHelpTest {
    private static final String SECRET = "hunter2";

    @TempDir
    Path folder;

    private static TlsEndpoints cluster(String listeners) {
        Settings member = Settings.NONE.with(
                Map.of("listen-client-urls", listeners, "advertise-client-urls", "http://192.0.2.1:2379"));
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        Pair server = issuer.leaf(
                new Issuer.Subject("server", "m1", List.of("192.0.2.1", "192.0.2.2")), issuer.authority("ca"));
        return new TlsEndpoints(List.of(member), server.chain(), true);
    }

    private static Optional<String> help(ClientSetup setup, String listeners) {
        return ClientHelp.change(setup, false, cluster(listeners), CertificateFolder.at(Path.of("no-pki")))
                .map(change -> String.join("\n", change.lines()));
    }

    private static Optional<String> help(ClientSetup setup) {
        return help(setup, "http://192.0.2.1:2379,https://192.0.2.1:2379");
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
            Optional<ClientSetup> setup = ClientSetups.parse(process, output);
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
                        "etcdtls certs issue --out no-pki --client kube-apiserver\n",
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
                "0",
                mounted);
        String text = help(pod).orElseThrow();
        assertThat(text).contains("In /etc/kubernetes/manifests/api.yaml:").doesNotContain("systemctl");
        assertThat(text.contains("volumeMounts") && text.contains("hostPath")).isEqualTo(!mounted);
    }

    @Test
    void patroniIsChangedInItsFileUnlessAVariableWins() throws IOException {
        String config =
                file("shop.yml", "etcd3:\r\n  hosts: [192.0.2.1:2379, 192.0.2.2:2379]\r\n  password: " + SECRET);
        assertThat(help(examine("patroni", Map.of("PATRONI_ETCD3_PASSWORD", SECRET), config)
                                .orElseThrow())
                        .orElseThrow())
                .contains(
                        "In " + config + ":",
                        "--client patroni --no-common-name",
                        "+ etcd3.protocol: https",
                        "+ etcd3.cacert: /etc/patroni/etcd-client/ca.pem",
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
                        "In " + config + ":",
                        "+ deployment.etcd.host: [\"https://192.0.2.1:2379\"]",
                        "+ deployment.etcd.tls.cert: /etc/apisix/etcd-client/apisix.pem",
                        "+ deployment.etcd.tls.sni: localhost",
                        "+ apisix.ssl.ssl_trusted_certificate: /etc/apisix/etcd-client/ca.pem");
    }
}
