package io.etcdtls.deployment;

import com.google.common.collect.ImmutableMap;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** etcd's settings by flag name. An empty value is the same as none. */
public record Settings(Map<String, Setting> all) {
    public static final Settings NONE = new Settings(Map.of());

    public static final String HTTP_LISTENERS = "listen-client-http-urls";

    private static final Set<String> YES = Set.of("1", "t", "true", "y", "yes", "on");
    private static final Pattern TLS_FILE = Pattern.compile(".*(cert|key|ca|crl)-file");

    public Settings {
        all = ImmutableMap.copyOf(new TreeMap<>(all));
    }

    public static String variable(String flag) {
        return "ETCD_" + flag.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    public String value(String key) {
        Setting setting = all.get(key);
        return setting == null ? "" : setting.value();
    }

    public boolean has(String key) {
        return !value(key).isEmpty();
    }

    public boolean enabled(String key) {
        return YES.contains(value(key).toLowerCase(Locale.ROOT));
    }

    public String where(String key, String otherwise) {
        Setting setting = all.get(key);
        return setting == null ? otherwise : setting.where();
    }

    public String name() {
        return has("name") ? value("name") : "default";
    }

    public String dataFolder() {
        return has("data-dir") ? value("data-dir") : name() + ".etcd";
    }

    /** Where etcd keeps its data, and its write-ahead log if that is apart. */
    public List<String> stateFolders() {
        return has("wal-dir") ? List.of(dataFolder(), value("wal-dir")) : List.of(dataFolder());
    }

    /** With etcd's default when unset. A malformed list is empty here, and the audit reports it. */
    public List<Url> urls(String key) {
        if (!has(key)) {
            return key.endsWith("peer-urls") || key.endsWith("client-urls")
                    ? List.of(new Url("http", "localhost", key.contains("peer") ? 2380 : 2379))
                    : List.of();
        }
        try {
            return Url.parseList(value(key));
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }

    public List<Url> listeners(Side side) {
        return urls(side.listen());
    }

    /** With those of listen-client-http-urls, which serve every key through the JSON gateway. */
    public List<Url> allListeners(Side side) {
        return side == Side.PEER
                ? listeners(side)
                : Stream.concat(listeners(side).stream(), urls(HTTP_LISTENERS).stream())
                        .toList();
    }

    /** The CA file, under its present name or the one that 3.4 dropped. */
    public String caKey(Side side) {
        return has(side.caFile()) || !has(side.setting("ca-file")) ? side.caFile() : side.setting("ca-file");
    }

    /** Whether the port demands a certificate, which is not always what the setting of that name says. */
    public boolean demandsCertificate(Side side, Version version) {
        return enabled(side.certAuth())
                || has(side.setting("ca-file"))
                || (has(side.caFile()) && version.has(Feature.CA_FILE_DEMANDS_CLIENT_CERTIFICATES));
    }

    /** The members that the cluster was started with. Entries that are malformed are left out. */
    public Map<String, List<Url>> initialCluster() {
        Map<String, List<Url>> members = new TreeMap<>();
        for (String entry : value("initial-cluster").split(",")) {
            String[] parts = entry.strip().split("=", 2);
            try {
                Url url = Url.parse(parts[parts.length - 1]);
                members.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(url);
            } catch (IllegalArgumentException e) {
                // etcd reads this list only at a member's first start, so a stale entry harms nobody.
            }
        }
        return members;
    }

    public Duration electionTimeout() {
        return Duration.ofMillis(
                value("election-timeout").matches("\\d{1,6}") ? Long.parseLong(value("election-timeout")) : 1000);
    }

    public List<String> tlsPaths() {
        return all.keySet().stream()
                .filter(key -> key.endsWith("-file") && TLS_FILE.matcher(key).matches() && has(key))
                .map(this::value)
                .distinct()
                .toList();
    }

    /** The setting that names a port's revocation list. */
    public static String revocationKey(Side side) {
        return side.label() + "-crl-file";
    }

    /** The keys whose values differ, leaving out any that either side does not know. */
    public List<String> differences(Settings other) {
        return Stream.concat(all.keySet().stream(), other.all.keySet().stream())
                .filter(key -> !value(key).equals(other.value(key))
                        && !(value(key) + other.value(key)).contains(SourceText.UNKNOWN))
                .distinct()
                .sorted()
                .toList();
    }

    /** Without the settings that this release does not read. */
    public Settings readBy(Version version) {
        Map<String, Setting> read = new HashMap<>(all);
        read.keySet().removeIf(key -> !isReadBy(key, version));
        return new Settings(read);
    }

    public boolean isReadBy(String key, Version version) {
        Setting setting = all.get(key);
        return setting != null
                && KnownSettings.form(key, setting.layer(), version).isPresent();
    }

    public Settings with(Map<String, String> changes) {
        Map<String, Setting> changed = new HashMap<>(all);
        changes.forEach(
                (key, value) -> changed.put(key, new Setting(value, Setting.Layer.VARIABLE, where(key, "planned"))));
        return new Settings(changed);
    }

    /** Values may hold secrets. */
    @Override
    public String toString() {
        return all.keySet().toString();
    }
}
