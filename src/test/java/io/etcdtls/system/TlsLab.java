package io.etcdtls.system;

import static java.util.stream.Collectors.joining;

import io.etcdtls.deployment.Settings;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A cluster that somebody else put on mutual TLS, with one pair for both ports. */
final class TlsLab {
    static final Map<String, String> FILES = new TreeMap<>();

    static {
        for (String prefix : List.of("", "peer-")) {
            FILES.put(prefix + "cert-file", "/etc/ssl/etcd/member.pem");
            FILES.put(prefix + "key-file", "/etc/ssl/etcd/member-key.pem");
            FILES.put(prefix + "trusted-ca-file", "/etc/ssl/etcd/ca.pem");
            FILES.put(prefix + "client-cert-auth", "true");
        }
    }

    private TlsLab() {}

    /** The lab boots on plain HTTP, so the cluster is founded again on TLS. */
    static Lab start(OpensslPki pki) {
        Lab lab = Lab.builder().start();
        for (int n = 1; n <= lab.members(); n++) {
            install(lab.root(n), pki, n);
            String lines = FILES.entrySet().stream()
                    .map(file -> Settings.variable(file.getKey()) + "=" + file.getValue())
                    .collect(joining(" "));
            lab.must(
                    n,
                    "systemctl kill -s KILL etcd; systemctl stop etcd; rm -rf /var/lib/etcd/data; sed -i s,http://,https://,g /etc/default/etcd; printf '%s\\n' "
                            + lines + " >>/etc/default/etcd");
        }
        IntStream.rangeClosed(1, lab.members()).forEach(n -> lab.must(n, "systemctl start --no-block etcd"));
        lab.useTls(pki.folder()).awaitHealthy();
        return lab;
    }

    static void install(Path root, OpensslPki pki, int n) {
        try {
            Path folder = Files.createDirectories(root.resolve("etc/ssl/etcd"));
            Files.writeString(folder.resolve("ca.pem"), Files.readString(pki.cert("ca")));
            Files.writeString(folder.resolve("member.pem"), Files.readString(pki.cert("m" + n)));
            Files.writeString(folder.resolve("member-key.pem"), Files.readString(pki.key("m" + n)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
