package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Policy;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Whether Go knows the suites in cipher-suites, and whether they fit the key and HTTP/2. */
final class CipherSuites {
    private static final String KEY = "cipher-suites";
    private static final Pattern IN_EVERY_RELEASE = Pattern.compile(
            "TLS_(RSA|ECDHE_RSA|ECDHE_ECDSA)_WITH_(RC4_128_SHA|AES_128_CBC_SHA(256)?|AES_256_CBC_SHA|AES_128_GCM_SHA256|AES_256_GCM_SHA384)"
                    + "|TLS_(ECDHE_)?RSA_WITH_3DES_EDE_CBC_SHA|TLS_ECDHE_(RSA|ECDSA)_WITH_CHACHA20_POLY1305");
    private static final Pattern LATER = Pattern.compile(
            "TLS_(AES_128_GCM_SHA256|AES_256_GCM_SHA384|(ECDHE_(RSA|ECDSA)_WITH_)?CHACHA20_POLY1305_SHA256)");

    private CipherSuites() {}

    /** etcd checks these with or without TLS, and does not trim them. */
    static void judgeNames(Startup startup) {
        startup.given(KEY).filter(list -> !list.isEmpty()).ifPresent(list -> {
            Arrays.stream(list.split(",", -1))
                    .filter(suite -> !IN_EVERY_RELEASE.matcher(suite).matches()
                            && !(startup.has(Feature.KNOWS_ALL_OF_GOS_SUITES)
                                    && LATER.matcher(suite).matches()))
                    .forEach(suite -> startup.refuse(
                            FindingId.CIPHER_SUITES,
                            KEY,
                            "This release has no cipher suite " + GoValues.shown(suite),
                            "Use Go's names for them, with no spaces or quotes between."));
            if (startup.settings().value("tls-min-version").equals("TLS1.3")) {
                startup.refuse(
                        FindingId.CIPHER_SUITES,
                        KEY,
                        "cipher-suites is set beside a tls-min-version of TLS1.3, whose suites cannot be chosen",
                        "Remove cipher-suites. Under \"settings\" in the plan, that is cipher-suites: [].");
            }
        });
    }

    /** @param changed whether a run brings these suites or this key, and so would be what shuts callers out */
    static void judgeFit(Node node, Pair pair, boolean changed, Report report) {
        if (!node.reads(KEY)
                || node.settings().value(KEY).contains(SourceText.UNKNOWN)
                || pair.key().key().isEmpty()) {
            return;
        }
        List<String> suites = Arrays.stream(node.settings().value(KEY).split(","))
                .map(String::strip)
                .toList();
        String kind = pair.key().key().get().isRsa() ? "RSA" : "ECDSA";
        String remedy =
                "Add TLS_ECDHE_" + kind + "_WITH_AES_128_GCM_SHA256 to cipher-suites, under \"settings\" in the plan.";
        // etcd's HTTP/2 server insists on such a suite, whichever version its callers speak.
        boolean serves = suites.stream().anyMatch(suite -> suite.matches("TLS_ECDHE_.*_AES_128_GCM_SHA256"));
        // The list does not bind TLS 1.3, which the members then speak among themselves.
        boolean spared = serves
                && node.isKnownToHave(Feature.SPEAKS_TLS_1_3)
                && !node.settings().value(Policy.MAX_VERSION).equals("TLS1.2");
        String reach = spared ? " Callers on TLS 1.2 fail, and those on TLS 1.3 do not." : "";
        if (suites.stream().noneMatch(suite -> suite.startsWith("TLS_ECDHE_" + kind))) {
            report.errorIf(
                    changed || !spared,
                    FindingId.CIPHER_SUITES,
                    node.where(KEY),
                    "None of these cipher suites fits the " + kind + " key of "
                            + pair.certificate().where() + "." + reach,
                    remedy);
        } else if (!serves
                // Below TLS 1.3, HTTP/2 drops a connection that has agreed on a suite with CBC or RC4.
                || suites.stream().noneMatch(suite -> suite.matches("TLS_ECDHE_" + kind + ".*(GCM|POLY1305).*"))) {
            report.errorIf(
                    changed || !spared,
                    FindingId.CIPHER_SUITES,
                    node.where(KEY),
                    "HTTP/2 needs an ECDHE suite with AES_128_GCM_SHA256, and this list has none that fits the key."
                            + reach,
                    remedy);
        }
    }
}
