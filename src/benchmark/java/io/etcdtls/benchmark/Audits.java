package io.etcdtls.benchmark;

import static java.util.stream.Collectors.joining;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How the audit's time grows with the number of hosts. */
final class Audits {
    private Audits() {}

    static void live(int runs) throws IOException {
        Table table = new Table("live audit");
        for (int members : List.of(3, 9)) {
            try (Lab lab = Lab.builder().members(members).start()) {
                for (int run = 0; run < runs; run++) {
                    try (Workplace work = new Workplace()) {
                        table.add(
                                "etcdtls audit, " + members + " members",
                                work.measure(Workplace.etcdtls("audit", "--host", "m1"), Set.of(0)));
                        table.add(
                                "ansible -m setup, " + members + " hosts",
                                work.measure(
                                        List.of("ansible", "all", "-i", Workplace.inventory(lab), "-m", "setup"),
                                        Set.of(0)));
                    }
                }
            }
        }
        table.print();
    }

    static void offline(int runs) throws IOException {
        Table table = new Table("offline audit");
        try (Workplace work = new Workplace()) {
            List<Path> roots = new ArrayList<>();
            OpensslPki pki = OpensslPki.sound(work.path("pki"), 0);
            for (int n = 0; n < 300; n++) {
                roots.add(copyOfAHost(work.path("host" + n), n, pki));
            }
            for (int run = 0; run < runs; run++) {
                for (int count : List.of(30, 300)) {
                    Stream<Object> arguments = Stream.concat(
                            Stream.of("audit", "--etcd-version=3.5", "--root"),
                            roots.stream().limit(count));
                    table.add(count + " folders", work.measure(Workplace.etcdtls(arguments.toArray()), Set.of(0)));
                }
            }
        }
        table.print();
    }

    /** Three hosts in a row make a cluster on mutual TLS, each with a certificate of its own. */
    private static Path copyOfAHost(Path root, int n, OpensslPki pki) throws IOException {
        IntFunction<String> address = host -> "10.78." + host / 3 + "." + (host % 3 + 1);
        String name = "h" + n;
        pki.leaf(name)
                .usage("serverAuth,clientAuth")
                .names("IP:127.0.0.1", "IP:" + address.apply(n))
                .issue();
        Path folder = Files.createDirectories(root.resolve("etc/etcd"));
        Files.copy(pki.cert("ca"), folder.resolve("ca.pem"));
        Files.copy(pki.cert(name), folder.resolve("cert.pem"));
        Files.copy(pki.key(name), folder.resolve("key.pem"));
        String cluster = IntStream.range(n - n % 3, n - n % 3 + 3)
                .mapToObj(host -> "h" + host + "=https://" + address.apply(host) + ":2380")
                .collect(joining(","));
        String tls = """
                ETCD_CERT_FILE=/etc/etcd/cert.pem
                ETCD_KEY_FILE=/etc/etcd/key.pem
                ETCD_TRUSTED_CA_FILE=/etc/etcd/ca.pem
                ETCD_CLIENT_CERT_AUTH=true
                """;
        Files.writeString(
                folder.resolve("etcd.conf"),
                """
                ETCD_NAME=%1$s
                ETCD_DATA_DIR=/var/lib/etcd
                ETCD_LISTEN_PEER_URLS=https://%2$s:2380
                ETCD_INITIAL_ADVERTISE_PEER_URLS=https://%2$s:2380
                ETCD_LISTEN_CLIENT_URLS=https://%2$s:2379,https://127.0.0.1:2379
                ETCD_ADVERTISE_CLIENT_URLS=https://%2$s:2379
                ETCD_INITIAL_CLUSTER=%3$s
                """.formatted(name, address.apply(n), cluster) + tls + tls.replace("ETCD_", "ETCD_PEER_"));
        Files.writeString(
                Files.createDirectories(root.resolve("etc/systemd/system")).resolve("etcd.service"),
                "[Service]\nEnvironmentFile=/etc/etcd/etcd.conf\nExecStart=/usr/bin/etcd\n");
        return root;
    }
}
