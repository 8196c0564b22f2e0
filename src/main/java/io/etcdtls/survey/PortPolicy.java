package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What one side of a member accepts over TLS, by the settings that its release reads and by that release's defaults.
 *
 * @param maxVersion absent where it depends on the Go that built the binary
 * @param suites empty for Go's default
 * @param allowedNames empty if any name will do
 */
public record PortPolicy(
        String minVersion,
        Optional<String> maxVersion,
        boolean versionsConfigured,
        List<String> suites,
        boolean demandsCertificate,
        List<String> allowedNames,
        List<Certificate> authorities,
        Optional<Revocations> revocations) {
    /**
     * The revocation list of a port.
     *
     * @param serials absent if the file cannot be read as a list
     * @param ignored whether this release lets a listed caller in on this port all the same
     */
    public record Revocations(String file, Optional<Integer> serials, boolean ignored) {}

    public static PortPolicy of(Node node, ListeningPort.Kind kind) {
        Side side = kind.side;
        UnaryOperator<String> value = key -> node.reads(key) ? node.settings().value(key) : "";
        String min = value.apply("tls-min-version");
        String max = value.apply("tls-max-version");
        // auto-tls replaces all of a side's files, and with them every check of a caller.
        boolean checks = !AutoTls.applies(node.settings(), side);
        String list = checks ? value.apply(Settings.revocationKey(side)) : "";
        boolean ignored = kind == ListeningPort.Kind.CLIENT
                && node.reads(Settings.HTTP_LISTENERS)
                && !node.has(Feature.REVOKES_ON_A_SPLIT_PORT);
        Optional<Integer> serials = Optional.ofNullable(node.runtime().revoked().get(side))
                .map(read -> read.serials().size());
        return new PortPolicy(
                !min.isEmpty() ? min : node.has(Feature.ACCEPTS_TLS_1_0) ? "TLS1.0" : "TLS1.2",
                max.isEmpty() ? defaultMaxVersion(node) : Optional.of(max),
                !(min + max).isEmpty(),
                items(value.apply("cipher-suites")).toList(),
                checks && node.demandsCertificate(side),
                Stream.of("-cert-allowed-cn", "-cert-allowed-hostname")
                        .filter(key -> checks)
                        .flatMap(key -> items(value.apply(side.label() + key)))
                        .toList(),
                checks ? node.credentials(side).authorities() : List.of(),
                list.isEmpty() ? Optional.empty() : Optional.of(new Revocations(list, serials, ignored)));
    }

    private static Optional<String> defaultMaxVersion(Node node) {
        return node.version()
                .map(Version::latest)
                .flatMap(release -> release.has(Feature.TLS_VERSION_SETTINGS)
                        ? Optional.of("TLS1.3")
                        : release.atLeast(3, 5) ? Optional.of("TLS1.2") : Optional.empty());
    }

    private static Stream<String> items(String list) {
        return Arrays.stream(list.split(",")).map(String::strip).filter(item -> !item.isEmpty());
    }
}
