package io.etcdtls.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which settings each etcd release has, and the form of their values. The table is settings.txt. */
public final class KnownSettings {
    private record Row(String form, String asFlag, String inFile) {
        String releases(Setting.Layer layer) {
            return layer == Setting.Layer.CONFIG_FILE ? inFile : asFlag;
        }
    }

    private static final String NONE = "none";
    private static final Map<String, List<Row>> ROWS = load();

    private KnownSettings() {}

    private static Map<String, List<Row>> load() {
        Map<String, List<Row>> rows = new TreeMap<>();
        try (InputStream in = requireNonNull(KnownSettings.class.getResourceAsStream("settings.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n")) {
                if (!line.startsWith("#")) {
                    String[] fields = line.split(" ");
                    rows.computeIfAbsent(fields[0], name -> new ArrayList<>())
                            .add(new Row(fields[1], fields[2], fields[3]));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(ROWS.keySet());
    }

    /** Empty if this release does not take the setting from that layer. */
    public static Optional<String> form(String key, Setting.Layer layer, Version version) {
        return rows(key)
                .filter(row -> version.latest().within(row.releases(layer)))
                .map(Row::form)
                .findFirst();
    }

    public static boolean inAnyRelease(String key, Setting.Layer layer) {
        return rows(key).anyMatch(row -> !row.releases(layer).equals(NONE));
    }

    /** The next release that takes it, for a setting that is newer than this one. */
    public static Optional<Version> arrives(String key, Setting.Layer layer, Version version) {
        return rows(key)
                .flatMap(row -> Arrays.stream(row.releases(layer).split(",")))
                .flatMap(range -> Version.find(range).stream())
                .filter(from -> from.compareTo(version.latest()) > 0)
                .min(Comparator.naturalOrder());
    }

    /** Whether the flag stands alone, and so does not take the next argument as its value. */
    static boolean isSwitch(String key) {
        return rows(key).anyMatch(row -> row.form.equals("switch") || row.form.equals("ignored"));
    }

    private static Stream<Row> rows(String key) {
        return ROWS.getOrDefault(key, List.of()).stream();
    }
}
