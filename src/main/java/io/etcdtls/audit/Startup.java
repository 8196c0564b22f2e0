package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Setting;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One start of etcd, as the rules between settings see it.
 *
 * @param settings only those that this release reads
 * @param proxy whether it starts as a v2 proxy, and so as no member
 * @param place where a finding goes if no setting has a better one
 */
record Startup(Settings settings, Version version, boolean proxy, String place, Report report) {
    boolean has(Feature feature) {
        return version.has(feature);
    }

    /** Its value, if it is set and the files tell it. Only a flag can set an empty one. */
    Optional<String> given(String key) {
        return Optional.ofNullable(settings.all().get(key))
                .filter(setting -> !setting.value().isEmpty() || setting.layer() == Setting.Layer.FLAG)
                .map(Setting::value)
                .filter(value -> !value.contains(SourceText.UNKNOWN));
    }

    /** Empty if it is set to something that is no number. */
    Optional<BigInteger> number(String key, long otherwise) {
        return settings.has(key) ? given(key).flatMap(GoValues::integer) : Optional.of(BigInteger.valueOf(otherwise));
    }

    boolean fromFile(String key) {
        return settings.has(key) && settings.has("config-file");
    }

    String where(String key) {
        return settings.where(key, place);
    }

    void refuse(FindingId id, String key, String cause, String remedy) {
        report.error(id, where(key), cause + ", so etcd will not start.", remedy);
    }

    void refuse(String key, String cause, String remedy) {
        refuse(FindingId.CONFIG_MALFORMED, key, cause, remedy);
    }

    void requireOneOf(String key, String... choices) {
        given(key)
                .filter(value -> !List.of(choices).contains(value))
                .ifPresent(value -> refuse(
                        key,
                        key + " is " + GoValues.shown(value),
                        "Use "
                                + Arrays.stream(choices)
                                        .filter(choice -> !choice.isEmpty())
                                        .distinct()
                                        .collect(Collectors.joining(" or "))
                                + "."));
    }
}
