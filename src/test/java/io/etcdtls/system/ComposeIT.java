package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Json;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComposeIT {
    // The lab's hosts cannot write kernel settings, which Docker would do to turn IPv6 off in a container.
    private static final String ALLOW_BRIDGES = """
            set -e
            mkdir -p /etc/systemd/system/docker.service.d
            printf '[Service]\\nEnvironment=DOCKER_ALLOW_IPV6_ON_IPV4_INTERFACE=1\\n' >/etc/systemd/system/docker.service.d/bridges.conf
            cd /srv/etcd && docker compose down
            systemctl daemon-reload && systemctl restart docker
            """;

    @TempDir
    Path folder;

    /** m1 stays on its host's network. m2's ports are published by address translation, and m3's by Docker's proxy. */
    @Test
    void publishedPortsWorkBesideHostNetworking() throws IOException, InterruptedException {
        try (Lab lab = Lab.builder().layout(Layout.COMPOSE).start()) {
            publish(lab, 2, "nft add rule ip lab arriving iifname eth0 tcp dport 2380 dnat to 172.30.2.2:12380");
            publish(lab, 3, "");
            Desk desk = new Desk(lab, folder);
            lab.useTls(desk.pki());
            assertThat(Tool.run("audit", "--host", "m2", "-o", "json").expect(0).out())
                    .doesNotContain("url-scheme", "listen-loopback", "peer-link")
                    .contains("from 172.30.3.1")
                    .doesNotContain("172.30.2.");

            List<String> before = lab.fingerprint();
            desk.adopt("compose.yaml");
            desk.edit("plaintext: keep", "plaintext: close\ncanary: 1s");
            lab.must(
                    3,
                    "sed -i.old 's/^    image: .*/&\\n    env_file: [.\\/more]/' /srv/etcd/compose.yaml; echo GOGC=1 >/srv/etcd/more");
            desk.assertRefused("config-pending", "another \"environment\"");
            lab.must(3, "cd /srv/etcd && mv compose.yaml.old compose.yaml && rm more");

            desk.run("migrate").expect(0);
            // The refusals that the first audit caused must not pass for a client's in the second.
            Tool.run("audit", "--host", "m2").expect(0);
            JsonNode review = Json.parse(
                    Tool.run("audit", "--host", "m2", "-o", "json").expect(0).out());
            assertThat(review.path("findings").toString()).doesNotContain("provide a certificate");
            assertThat(review.path("ports")).hasSize(6).allSatisfy(port -> {
                JsonNode handshake = port.path("handshake");
                assertThat(handshake.path("suite").asText()).startsWith("TLS_");
                assertThat(handshake.path("leaf").path("sha256").asText()).hasSize(64);
                assertThat(handshake.path("refusesAnonymous").asBoolean())
                        .as(port.toString())
                        .isTrue();
            });
            lab.assertMutualTls(desk.pki());
            assertThat(lab.must(2, "stat -c '%a %u' /etc/etcdtls/m2*/peer-key.pem")
                            .strip())
                    .isEqualTo("600 1001");
            assertThat(Tool.run("certs", "expiry", "-f", desk.planFile().toString())
                            .expect(0)
                            .out())
                    .contains("https://0.0.0.0:12380");

            // With its container gone, a member is still found, and brought back.
            lab.must(3, "cd /srv/etcd && docker compose rm -sf");
            desk.assertRollsBackTo(before);
            lab.awaitHealthy();
        }
    }

    private static void publish(Lab lab, int n, String rule) throws IOException, InterruptedException {
        // This setting belongs to the network namespace that the lab has made for the host.
        assertThat(new ProcessBuilder(
                                "ip", "netns", "exec", "m" + n, "sh", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward")
                        .start()
                        .waitFor())
                .isZero();
        lab.must(n, ALLOW_BRIDGES + """
                nft add table ip lab
                nft add chain ip lab arriving '{ type nat hook prerouting priority -100; }'
                nft add chain ip lab leaving '{ type nat hook postrouting priority 100; }'
                nft add rule ip lab leaving oifname eth0 masquerade
                %s
                sed -i -e 's/network_mode: host/ports: ["2379:2379", "2380:12380"]/' \\
                  -e 's,LISTEN_CLIENT_URLS: .*,LISTEN_CLIENT_URLS: http://0.0.0.0:2379,' \\
                  -e 's,LISTEN_PEER_URLS: .*,LISTEN_PEER_URLS: http://0.0.0.0:12380,' compose.yaml
                echo 'networks: {default: {ipam: {config: [{subnet: 172.30.%d.0/24}]}}}' >>compose.yaml
                docker compose up -d
                """.formatted(rule, n));
        lab.awaitHealthy();
    }

    @Test
    void threeServicesOfOneProjectKnowEachOtherByName() throws IOException {
        try (Lab lab = Lab.builder().members(1).layout(Layout.COMPOSE).start()) {
            lab.must(1, ALLOW_BRIDGES + """
                    image=$(sed -n 's/ *image: //p' compose.yaml)
                    { echo services:; for n in 1 2 3; do cat <<END; done; echo 'volumes: {data1: {}, data2: {}, data3: {}}'; } >compose.yaml
                      etcd$n:
                        image: $image
                        ports: ["${n}2379:2379"]
                        volumes: ["data$n:/data"]
                        environment:
                          - ETCD_NAME=etcd$n
                          - ETCD_DATA_DIR=/data
                          - ETCD_LISTEN_PEER_URLS=http://0.0.0.0:2380
                          - ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379
                          - ETCD_INITIAL_ADVERTISE_PEER_URLS=http://etcd$n:2380
                          - ETCD_ADVERTISE_CLIENT_URLS=http://%s:${n}2379
                          - ETCD_INITIAL_CLUSTER=etcd1=http://etcd1:2380,etcd2=http://etcd2:2380,etcd3=http://etcd3:2380
                    END
                    docker compose up -d
                    """.formatted(lab.address(1)));
            Desk desk = new Desk(lab, folder);
            Desk.await(
                    "the three serve", () -> Tool.run("audit", "--host", "m1").exit() == 0);
            desk.plan("--plaintext", "close", "--canary", "0s");
            desk.assertRefused("each member needs a file of its own");

            lab.must(1, """
                    cd /srv/etcd
                    for service in etcd1 etcd2 etcd3; do echo "services: {$service: {}}" >$service.yaml; done
                    echo COMPOSE_FILE=compose.yaml:etcd1.yaml:etcd2.yaml:etcd3.yaml >>.env
                    """);
            String url = "://" + lab.address(1) + ":22379";
            desk.etcdctl("http" + url, "put", "kept", "through it all").expect(0);
            List<String> before = lab.fingerprint();
            desk.run("migrate").expect(0);
            assertThat(desk.etcdctl("https" + url, "member", "list").expect(0).out())
                    .contains("https://etcd3:2380")
                    .doesNotContain("http://");

            desk.assertRollsBackTo(before);
            assertThat(desk.etcdctl("http" + url, "get", "kept").expect(0).out())
                    .contains("through it all");
        }
    }
}
