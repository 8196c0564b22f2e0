package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** Reads the file of etcd's --config-file, and reports the keys that etcd drops without a word. */
final class ConfigFile {
    private static final Set<String> SECTION_KEYS = Set.of(
            "cert-file",
            "key-file",
            "client-cert-file",
            "client-key-file",
            "client-cert-auth",
            "trusted-ca-file",
            "ca-file",
            "auto-tls",
            "skip-client-san-verification");

    private final String path;
    private final Consumer<ConfigProblem> problems;
    private final List<WrittenSetting> written = new ArrayList<>();

    private ConfigFile(String path, Consumer<ConfigProblem> problems) {
        this.path = path;
        this.problems = problems;
    }

    static List<WrittenSetting> read(String path, HostFile entry, Consumer<ConfigProblem> problems) {
        ConfigFile file = new ConfigFile(path, problems);
        if (!entry.isFile()) {
            problems.accept(ConfigProblem.malformed(
                    path, "etcd's config file cannot be read: " + entry.problem() + ".", "Restore the file."));
            return List.of();
        }
        try {
            Yaml root = Yaml.parse(entry.content().text());
            if (root.kind() != Yaml.Kind.MAPPING && root.kind() != Yaml.Kind.NULL) {
                throw new Yaml.Malformed(root.line(), "it is not a mapping of \"key: value\" lines");
            }
            root.fields().forEach(file::topLevel);
        } catch (Yaml.Malformed e) {
            problems.accept(ConfigProblem.malformed(
                    path + ":" + e.line(),
                    "etcd cannot read this config file as YAML: " + e.getMessage() + ".",
                    "Correct the file."));
        }
        return file.written;
    }

    /** Where a setting lives in the file. */
    static List<String> keys(String setting) {
        // etcd has no key for a revocation list, but its decoder fills the Go structure of this name.
        if (setting.matches("(client|peer)-crl-file")) {
            return List.of(setting.startsWith("peer") ? "PeerTLSInfo" : "ClientTLSInfo", "CRLFile");
        }
        String bare = setting.replaceFirst("^(peer|client)-cert-(?=allowed)|^peer-", "");
        return SECTION_KEYS.contains(bare) || bare.startsWith("allowed-")
                ? List.of((setting.startsWith("peer-") ? "peer" : "client") + "-transport-security", bare)
                : List.of(setting);
    }

    private void topLevel(String spelling, Yaml node) {
        // The file goes through Go's JSON decoder, which ignores the case of a key.
        String key = spelling.toLowerCase(Locale.ROOT);
        if (key.matches("(client|peer)-transport-security") && node.kind() == Yaml.Kind.MAPPING) {
            node.fields()
                    .forEach((inner, value) ->
                            inSection(key.startsWith("peer") ? Side.PEER : Side.CLIENT, inner, value));
        } else if (key.matches("(client|peer)tlsinfo") && node.kind() == Yaml.Kind.MAPPING) {
            node.fields().forEach((inner, value) -> {
                if (inner.equalsIgnoreCase("CRLFile")) {
                    written.add(WrittenSetting.of(key.replace("tlsinfo", "-crl-file"), value, path));
                } else {
                    problems.accept(ConfigProblem.ignored(
                            path + ":" + value.line(),
                            "Of the undocumented " + spelling + ", only CRLFile is known to work, so " + inner
                                    + " is not judged.",
                            "Use the key that etcd's sample config file has for it."));
                }
            });
        } else if (keys(key).size() > 1) {
            dropped(
                    spelling,
                    node,
                    "at the top level of a config file",
                    "Move it to " + String.join(": ", keys(key)) + ".");
        } else if (KnownSettings.inAnyRelease(key, Setting.Layer.CONFIG_FILE)) {
            written.add(WrittenSetting.of(key, node, path));
        } else {
            dropped(
                    spelling,
                    node,
                    "at the top level of a config file",
                    KnownSettings.inAnyRelease(key, Setting.Layer.FLAG)
                            ? "Remove it. It works only as a flag or a variable, and so not beside a config file."
                            : "Use the key that etcd's sample config file has for it.");
        }
    }

    private void inSection(Side side, String spelling, Yaml node) {
        String key = spelling.toLowerCase(Locale.ROOT);
        if (SECTION_KEYS.contains(key)) {
            written.add(WrittenSetting.of(side.setting(key), node, path));
        } else if (key.matches("allowed-(cn|hostname)")) {
            written.add(WrittenSetting.of(side.label() + "-cert-" + key, node, path));
        } else {
            dropped(
                    spelling,
                    node,
                    "in this section",
                    keys(key).size() == 1 && KnownSettings.inAnyRelease(key, Setting.Layer.CONFIG_FILE)
                            ? "Move it to the top level of the file."
                            : "Use cert-file, key-file, trusted-ca-file or client-cert-auth, with no prefix.");
        }
    }

    private void dropped(String key, Yaml node, String place, String remedy) {
        problems.accept(ConfigProblem.ignored(
                path + ":" + node.line(), "etcd drops the key " + key + " " + place + ", without a word.", remedy));
    }
}
