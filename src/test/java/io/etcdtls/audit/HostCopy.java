package io.etcdtls.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.OfflineSurvey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A copy of one host's files, for an offline audit. Its addresses are never dialled. */
record HostCopy(Path root) {
    static final String UNIT = "/usr/lib/systemd/system/etcd.service";
    static final String PLAIN = """
            ETCD_NAME=a
            ETCD_LISTEN_PEER_URLS=http://192.0.2.1:2380
            ETCD_INITIAL_ADVERTISE_PEER_URLS=http://192.0.2.1:2380
            ETCD_LISTEN_CLIENT_URLS=http://192.0.2.1:2379
            ETCD_ADVERTISE_CLIENT_URLS=http://192.0.2.1:2379
            """;
    static final String SECURE = PLAIN.replace("http:", "https:") + """
            ETCD_CERT_FILE=/pki/a.pem
            ETCD_KEY_FILE=/pki/a-key.pem
            ETCD_TRUSTED_CA_FILE=/pki/ca.pem
            ETCD_CLIENT_CERT_AUTH=true
            ETCD_PEER_CERT_FILE=/pki/a-peer.pem
            ETCD_PEER_KEY_FILE=/pki/a-peer-key.pem
            ETCD_PEER_TRUSTED_CA_FILE=/pki/peer-ca.pem
            ETCD_PEER_CLIENT_CERT_AUTH=true
            """;

    Path local(String path) {
        try {
            Path file = root.resolve(path.substring(1));
            Files.createDirectories(file.getParent());
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    HostCopy put(String path, String text) {
        return put(path, text.getBytes(UTF_8));
    }

    HostCopy put(String path, byte[] bytes) {
        try {
            Files.write(local(path), bytes);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    HostCopy service(String path, String... lines) {
        return put(path, "[Service]\n" + String.join("\n", lines) + "\n");
    }

    HostCopy debian(String variables) {
        return service(UNIT, "EnvironmentFile=-/etc/default/%p", "ExecStart=/usr/bin/etcd $DAEMON_ARGS")
                .put("/etc/default/etcd", variables);
    }

    /** Certificates as the product issues them, in /pki. */
    HostCopy issued() {
        new FolderIssuer(CertificateFolder.at(root.resolve("pki")), new Issuer(Optional.empty(), Instant.now()))
                .issueMembers(List.of(new FolderIssuer.Names("a", List.of("192.0.2.1"), List.of("192.0.2.1"))));
        return this;
    }

    Settings settings() {
        List<Node> nodes = OfflineSurvey.of(List.of(root), Optional.empty()).nodes();
        assertThat(nodes).hasSize(1);
        return nodes.get(0).settings();
    }

    List<Finding> audit() {
        return audit("3.5.16");
    }

    List<Finding> audit(String version) {
        return Audit.of(OfflineSurvey.of(List.of(root), Version.find(version)), Set.of())
                .findings();
    }

    /** Each finding as "severity id". */
    List<String> verdicts() {
        return verdicts(audit());
    }

    static List<String> verdicts(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.severity().label() + " " + finding.id().id())
                .distinct()
                .toList();
    }

    List<String> places(FindingId id) {
        return audit().stream()
                .filter(finding -> finding.id() == id)
                .map(Finding::where)
                .toList();
    }
}
