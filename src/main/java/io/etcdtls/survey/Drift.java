package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A member's files no longer give the TLS that its process runs with, as when configuration management has put an old
 * template back. It works until its next restart.
 *
 * @param effects what it would do after that restart
 * @param running the values that would make its files safe again
 */
public record Drift(List<String> effects, Map<String, String> running) {
    private static final Pattern OF_TLS = Pattern.compile(
            ".*(cert|key|ca|crl)-file|.*-urls|.*client-cert-auth|.*auto-tls|.*cert-allowed-.*|cipher-suites|tls-.*|initial-cluster.*");

    /** Whether a change to or from TLS touches this setting. */
    public static boolean concerns(String key) {
        return OF_TLS.matcher(key).matches();
    }

    public static Optional<Drift> of(Node node) {
        if (node.runtime().process().isEmpty() || node.deployment().command().isEmpty()) {
            return Optional.empty();
        }
        Settings files = node.deployment().settings();
        Map<String, String> running = new TreeMap<>();
        node.settings().differences(files).stream()
                .filter(Drift::concerns)
                .forEach(key -> running.put(key, node.settings().value(key)));
        // A value that cannot be read from the files differs from nothing, so it is taken from the process.
        Map<String, String> edited = new TreeMap<>();
        running.keySet().forEach(key -> edited.put(key, files.value(key)));
        List<String> effects = Stream.of(Side.PEER, Side.CLIENT)
                .flatMap(side -> effect(node, node.settings().with(edited), side).stream())
                .toList();
        return effects.isEmpty() ? Optional.empty() : Optional.of(new Drift(effects, running));
    }

    private static Optional<String> effect(Node node, Settings next, Side side) {
        Settings now = node.settings();
        Version version = node.release();
        if (now.listeners(side).stream().noneMatch(Url::secure)) {
            return Optional.empty();
        }
        if (next.listeners(side).stream().noneMatch(Url::secure)) {
            return Optional.of(side == Side.PEER ? "be cut off from its peers" : "serve its clients plaintext only");
        }
        if (now.has(side.certFile()) && !next.has(side.certFile())) {
            return Optional.of("have no certificate on its " + side.label() + " port");
        }
        if (Exposure.of(next.allListeners(side)).compareTo(Exposure.of(now.allListeners(side))) < 0) {
            return Optional.of("open plaintext on its " + side.label() + " port");
        }
        if (node.reads(Settings.revocationKey(side))
                && !next.has(Settings.revocationKey(side))
                && next.demandsCertificate(side, version)) {
            return Optional.of("let revoked certificates in on its " + side.label() + " port");
        }
        return now.demandsCertificate(side, version) && !next.demandsCertificate(side, version)
                ? Optional.of("let anybody in on its " + side.label() + " port")
                : Optional.empty();
    }

    public String describe() {
        return "Its files no longer give the TLS that it runs with. After its next restart it would "
                + String.join(", and ", effects) + ".";
    }
}
