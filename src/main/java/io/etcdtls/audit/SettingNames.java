package io.etcdtls.audit;

import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.KnownSettings;
import io.etcdtls.deployment.Setting;
import io.etcdtls.deployment.WrittenSetting;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** A name that the release does not have: fatal in a flag, and without effect anywhere else. */
final class SettingNames {
    private static final int TYPO = 2;
    private static final Map<String, String> SUCCESSORS = Map.of(
            "ca-file", "trusted-ca-file with client-cert-auth",
            "peer-ca-file", "peer-trusted-ca-file with peer-client-cert-auth",
            "debug", "log-level=debug",
            "log-output", "log-outputs");

    private SettingNames() {}

    static void refused(WrittenSetting written, Version release, Report report) {
        if (written.setting().layer() == Setting.Layer.FLAG && unknown(written, release)) {
            report.error(
                    removed(written, release) ? FindingId.CONFIG_REMOVED : FindingId.CONFIG_MALFORMED,
                    written.setting().where(),
                    cause(written, release) + ", and will not start with this flag.",
                    remedy(written, release));
        }
    }

    static void ignored(WrittenSetting written, Version release, Report report) {
        Setting.Layer layer = written.setting().layer();
        // Wrappers keep variables of their own under ETCD_, so only one that looks meant for etcd is reported.
        if (layer != Setting.Layer.FLAG
                && unknown(written, release)
                && (KnownSettings.inAnyRelease(written.key(), layer)
                        || written.key().matches(".*((cert|key|ca|crl)-(file|auth)|-urls)")
                        || nearest(written, release).isPresent())) {
            report.warning(
                    removed(written, release) ? FindingId.CONFIG_REMOVED : FindingId.CONFIG_IGNORED,
                    written.setting().where(),
                    cause(written, release) + ", and ignores it.",
                    remedy(written, release));
        }
    }

    private static boolean unknown(WrittenSetting written, Version release) {
        return KnownSettings.form(written.key(), written.setting().layer(), release)
                .isEmpty();
    }

    private static boolean removed(WrittenSetting written, Version release) {
        return KnownSettings.inAnyRelease(written.key(), written.setting().layer())
                && arrives(written, release).isEmpty();
    }

    private static Optional<Version> arrives(WrittenSetting written, Version release) {
        return KnownSettings.arrives(written.key(), written.setting().layer(), release);
    }

    private static String cause(WrittenSetting written, Version release) {
        return "etcd " + release.label()
                + (removed(written, release) ? " no longer has " + written.key() : " has no " + written.label());
    }

    private static String remedy(WrittenSetting written, Version release) {
        String key = written.key();
        Setting.Layer layer = written.setting().layer();
        Optional<String> renamed = Stream.of(key.replaceFirst("^experimental-", ""), "experimental-" + key)
                .filter(other -> KnownSettings.form(other, layer, release).isPresent())
                .findFirst();
        if (removed(written, release)) {
            return Optional.ofNullable(SUCCESSORS.get(key))
                    .or(() -> renamed)
                    .or(() -> Optional.ofNullable(FeatureGates.BY_OLD_FLAG.get(key))
                            .map(gate -> "feature-gates=" + gate + "=true"))
                    .map(successor -> "Use " + successor + ".")
                    .orElse("Remove it.");
        }
        return renamed.map(other -> "Use " + other + ".")
                .or(() -> arrives(written, release).map(first -> "Remove it, or upgrade to " + first.label() + "."))
                .or(() -> nearest(written, release).map(near -> "Did you mean " + near + "?"))
                .orElse("Remove it, or correct its name.");
    }

    private static Optional<String> nearest(WrittenSetting written, Version release) {
        LevenshteinDistance distance = new LevenshteinDistance(TYPO);
        // Any two short words are near each other.
        return KnownSettings.names().stream()
                .filter(name -> name.length() > 3 * TYPO
                        && distance.apply(name, written.key().toLowerCase(Locale.ROOT)) >= 0)
                .filter(name -> KnownSettings.form(name, written.setting().layer(), release)
                        .isPresent())
                .findFirst();
    }
}
