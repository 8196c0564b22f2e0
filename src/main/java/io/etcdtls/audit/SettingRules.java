package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.AutoTls;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The limits of single settings, and the rules between them, that etcd checks once it has parsed them all. */
final class SettingRules {
    private static final BigInteger MAX_ELECTION_MS = BigInteger.valueOf(50_000);
    private static final BigInteger HEARTBEATS_PER_ELECTION = BigInteger.valueOf(5);

    private SettingRules() {}

    static void judge(Startup startup) {
        timing(startup);
        compaction(startup);
        tls(startup);
        tokens(startup);
        v2(startup);
        FeatureGates.judge(startup);
        for (String key : List.of("compact-hash-check-time", "experimental-compact-hash-check-time")) {
            startup.given(key)
                    .filter(time -> time.startsWith("-") || !time.matches(".*[1-9].*"))
                    .ifPresent(
                            time -> startup.refuse(key, key + " is not above zero", "Give it a time, or remove it."));
        }
        for (String prefix : List.of("", "experimental-")) {
            String rate = prefix + "distributed-tracing-sampling-rate";
            BigInteger samples = startup.number(rate, 0).orElse(BigInteger.ZERO);
            if (startup.settings().enabled(prefix + "enable-distributed-tracing")
                    && (samples.signum() < 0 || samples.compareTo(BigInteger.valueOf(1_000_000)) > 0)) {
                startup.refuse(
                        rate, rate + " is not between 0 and 1000000", "Give the number of samples in a million.");
            }
        }
    }

    private static void timing(Startup startup) {
        Optional<BigInteger> heartbeat = startup.number("heartbeat-interval", 100);
        Optional<BigInteger> election = startup.number("election-timeout", 1000);
        if (heartbeat.isEmpty() || election.isEmpty()) {
            return;
        }
        if (heartbeat.get().signum() == 0) {
            startup.refuse("heartbeat-interval", "heartbeat-interval is 0", "Give it in milliseconds, such as 100.");
        } else if (election.get().compareTo(MAX_ELECTION_MS) > 0) {
            startup.refuse(
                    "election-timeout",
                    "election-timeout is above " + MAX_ELECTION_MS,
                    "Give it in milliseconds, such as 1000.");
        } else if (election.get().compareTo(heartbeat.get().multiply(HEARTBEATS_PER_ELECTION)) < 0) {
            startup.refuse(
                    startup.settings().has("election-timeout") ? "election-timeout" : "heartbeat-interval",
                    "election-timeout (" + election.get() + ") is less than five times heartbeat-interval ("
                            + heartbeat.get() + ")",
                    "Raise the first, or lower the second.");
        }
    }

    private static void compaction(Startup startup) {
        startup.requireOneOf(
                "auto-compaction-mode",
                "periodic",
                "revision",
                startup.version().atLeast(3, 6) ? "periodic" : "");
        String whole = startup.has(Feature.REFUSES_NEGATIVE_RETENTION) ? "\\+?\\d{1,18}" : "[-+]?\\d{1,18}";
        startup.given("auto-compaction-retention")
                .filter(value -> startup.has(Feature.COMPACTS_BY_DURATION)
                        && !value.isEmpty()
                        && !value.matches(whole)
                        && !GoValues.isDuration(value))
                .ifPresent(value -> startup.refuse(
                        "auto-compaction-retention",
                        "auto-compaction-retention is " + GoValues.shown(value),
                        "Give a whole number, or a time such as 30m or 24h. There is no unit for days."));
        String retention = startup.settings().value("auto-compaction-retention");
        if (startup.has(Feature.COMPACTS_BY_DURATION)
                && !startup.has(Feature.DEFAULT_COMPACTION_MODE_IN_FILES)
                && startup.fromFile("auto-compaction-retention")
                && !startup.settings().has("auto-compaction-mode")
                && GoValues.isDuration(retention)
                && retention.matches(".*[1-9].*")) {
            startup.refuse(
                    "auto-compaction-retention",
                    "auto-compaction-retention is a time, and a config file has no default for auto-compaction-mode",
                    "Add auto-compaction-mode: periodic.");
        }
    }

    private static void tls(Startup startup) {
        Settings settings = startup.settings();
        startup.requireOneOf("tls-min-version", "", "TLS1.2", "TLS1.3");
        startup.requireOneOf("tls-max-version", "", "TLS1.2", "TLS1.3");
        if (settings.value("tls-min-version").equals("TLS1.3")
                && settings.value("tls-max-version").equals("TLS1.2")) {
            startup.refuse("tls-min-version", "tls-min-version is above tls-max-version", "Change one of the two.");
        }
        for (Side side : Side.values()) {
            String certificate = side.setting("client-cert-file");
            String key = side.setting("client-key-file");
            if (settings.has(certificate) != settings.has(key)
                    && settings.has(side.certFile())
                    && (side == Side.PEER || settings.listeners(side).stream().anyMatch(Url::secure))) {
                startup.refuse(
                        FindingId.CERT_MISSING,
                        settings.has(key) ? key : certificate,
                        "Only one of " + certificate + " and " + key + " is set",
                        "Set both, or neither.");
            }
            if (AutoTls.applies(settings, side)
                    && startup.number("self-signed-cert-validity", 1)
                            .filter(years -> years.signum() == 0)
                            .isPresent()
                    && !startup.fromFile("self-signed-cert-validity")) {
                startup.refuse("self-signed-cert-validity", "self-signed-cert-validity is 0 years", "Give 1 or more.");
            }
            if (AutoTls.applies(settings, side)
                    && startup.fromFile(AutoTls.setting(side))
                    && startup.has(Feature.NO_CERTIFICATE_LIFETIME_IN_FILES)) {
                startup.refuse(
                        AutoTls.setting(side),
                        "auto-tls is on in a config file, where 3.5.0 gives the certificate a lifetime of zero",
                        "Upgrade to 3.5.1 or later, or give the port a pair.");
            }
        }
    }

    /** The value may hold a secret, so it is not shown. */
    private static void tokens(Startup startup) {
        startup.given("auth-token").filter(value -> !value.isEmpty()).ifPresent(value -> {
            List<String> parts = List.of(value.split(",", -1));
            List<String> options = parts.stream()
                    .skip(1)
                    .map(part -> part.replaceFirst("^([^=]*)=[^=]*$", "$1="))
                    .toList();
            boolean sound = options.stream().allMatch(option -> option.matches("[^=]*="))
                    && Set.copyOf(options).size() == options.size()
                    && (parts.get(0).equals("simple")
                            || (parts.get(0).equals("jwt")
                                    && options.contains("sign-method=")
                                    && (options.contains("priv-key=") || options.contains("pub-key="))));
            if (!sound) {
                startup.refuse(
                        "auth-token",
                        "auth-token is not of a form that etcd knows",
                        "Write simple, or jwt,priv-key=FILE,pub-key=FILE,sign-method=METHOD.");
            }
        });
    }

    private static void v2(Startup startup) {
        // Only the flag's own parser checks the value.
        if (!startup.fromFile("v2-deprecation")) {
            startup.requireOneOf(
                    "v2-deprecation",
                    "write-only",
                    "write-only-drop-data",
                    "gone",
                    startup.has(Feature.V2_PROXY) ? "not-yet" : "gone",
                    startup.has(Feature.SKIPS_THE_V2_CHECK) ? "write-only-skip-check" : "gone");
        }
        if (startup.settings().enabled("enable-v2")
                && startup.settings().value("v2-deprecation").matches("write-only.*|gone")) {
            startup.refuse("enable-v2", "enable-v2 is on, and v2-deprecation rules it out", "Remove one of the two.");
        }
        if (!startup.has(Feature.V2_PROXY)
                && startup.settings().value("discovery-fallback").equals("proxy")) {
            startup.refuse(
                    FindingId.CONFIG_REMOVED,
                    "discovery-fallback",
                    "discovery-fallback names the v2 proxy, which 3.6 dropped",
                    "Remove it.");
        }
    }
}
