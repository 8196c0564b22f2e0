package io.etcdtls.deployment;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Applies etcd's own precedence: a config file silences everything else, and a flag beats its variable. */
final class SettingsReader {
    private static final Set<String> SECTION_KEYS = Set.of(
            "cert-file",
            "key-file",
            "client-cert-file",
            "client-key-file",
            "client-cert-auth",
            "trusted-ca-file",
            "ca-file",
            "auto-tls");
    private static final Pattern FLAG = Pattern.compile("--?([a-z][\\w.-]*)(?:=(.*))?", Pattern.DOTALL);
    private static final Pattern SWITCH = Pattern.compile(
            ".*(auto-tls|client-cert-auth|enable-.*|-enabled|skip-.*|memory-mlock|initial-corrupt-check|on-defrag|shared-buffer)"
                    + "|debug|force-new-cluster|initial-election-tick-advance|pre-vote|socket-reuse-.*|strict-reconfig-check|unsafe-no-fsync");

    private SettingsReader() {}

    /** @param file finds a path as the process would */
    static Settings read(StartCommand call, Function<String, HostFile> file, Consumer<ConfigProblem> problems) {
        Map<String, Setting> settings = flags(call.arguments(), problems);
        Set<String> both = new TreeSet<>();
        call.variables().forEach((name, value) -> {
            if (name.startsWith("ETCD_") && !value.text().isEmpty() && !BitnamiScript.owns(name)) {
                String key = name.substring("ETCD_".length())
                        .toLowerCase(Locale.ROOT)
                        .replace('_', '-');
                if (settings.putIfAbsent(key, new Setting(value.text(), Setting.Layer.VARIABLE, value.where()))
                        != null) {
                    both.add(key);
                }
            }
        });
        Setting config = settings.get("config-file");
        if (config == null) {
            both.forEach(key -> problems.accept(new ConfigProblem(
                    ConfigProblem.Kind.CONFLICT,
                    requireNonNull(settings.get(key)).where(),
                    "--" + key + " is given here, and " + Settings.variable(key) + " at "
                            + requireNonNull(call.variables().get(Settings.variable(key)))
                                    .where() + ".",
                    "Keep only one of the two.")));
            return new Settings(settings);
        }
        settings.forEach((key, setting) -> {
            if (!key.matches("config-file|unsupported-arch")) {
                problems.accept(new ConfigProblem(
                        ConfigProblem.Kind.IGNORED,
                        setting.where(),
                        (setting.layer() == Setting.Layer.FLAG ? "--" + key : Settings.variable(key))
                                + " has no effect: with a config file, etcd reads no other flag or variable.",
                        "Move it into " + config.value() + ", or remove it."));
            }
        });
        Map<String, Setting> fromFile = configFile(config.value(), file.apply(config.value()), problems);
        fromFile.put("config-file", config);
        return new Settings(fromFile);
    }

    /** Where a setting lives in a config file. */
    static List<String> configPath(String key) {
        String bare = key.replaceFirst("^peer-", "");
        return SECTION_KEYS.contains(bare)
                ? List.of((bare.equals(key) ? "client" : "peer") + "-transport-security", bare)
                : List.of(key);
    }

    private static Map<String, Setting> flags(List<SourceText> arguments, Consumer<ConfigProblem> problems) {
        Map<String, Setting> flags = new TreeMap<>();
        Iterator<SourceText> words = arguments.stream().skip(1).iterator();
        while (words.hasNext()) {
            SourceText word = words.next();
            Matcher flag = FLAG.matcher(word.text());
            if (flag.matches()) {
                String value = flag.group(2) != null
                        ? flag.group(2)
                        : SWITCH.matcher(flag.group(1)).matches() || !words.hasNext()
                                ? "true"
                                : words.next().text();
                flags.put(flag.group(1), new Setting(value, Setting.Layer.FLAG, word.where()));
            } else if (!word.text().contains(SourceText.UNKNOWN) && !word.text().equals("--")) {
                problems.accept(new ConfigProblem(
                        ConfigProblem.Kind.MALFORMED,
                        word.where(),
                        "One of etcd's arguments here is not a flag, so etcd will not start.",
                        "Write a switch as --name=true, and quote a value that has spaces."));
                break;
            }
        }
        return flags;
    }

    private static Map<String, Setting> configFile(String path, HostFile entry, Consumer<ConfigProblem> problems) {
        Map<String, Setting> settings = new HashMap<>();
        if (!entry.isFile()) {
            problems.accept(new ConfigProblem(
                    ConfigProblem.Kind.MALFORMED,
                    path,
                    "etcd's config file cannot be read: " + entry.problem() + ".",
                    "Restore the file."));
            return settings;
        }
        try {
            Yaml root = Yaml.parse(entry.content().text());
            if (root.kind() != Yaml.Kind.MAPPING && root.kind() != Yaml.Kind.NULL) {
                throw new Yaml.Malformed(root.line(), "it is not a mapping of \"key: value\" lines");
            }
            root.fields().forEach((key, node) -> {
                if (key.matches("(client|peer)-transport-security")) {
                    section(key.startsWith("peer") ? Side.PEER : Side.CLIENT, node, path, settings, problems);
                } else if (configPath(key).size() > 1 || key.matches("ETCD_.*|.*_.*|.*cert-allowed-.*")) {
                    problems.accept(new ConfigProblem(
                            ConfigProblem.Kind.IGNORED,
                            path + ":" + node.line(),
                            "etcd drops the key " + key + " at the top level of a config file, without a word.",
                            configPath(key).size() > 1
                                    ? "Move it to " + String.join(": ", configPath(key)) + "."
                                    : "Use the key that etcd's sample config file has for it."));
                } else {
                    settings.put(key, setting(node, path));
                }
            });
        } catch (Yaml.Malformed e) {
            problems.accept(new ConfigProblem(
                    ConfigProblem.Kind.MALFORMED,
                    path + ":" + e.line(),
                    "etcd cannot read this config file as YAML: " + e.getMessage() + ".",
                    "Correct the file."));
        }
        return settings;
    }

    private static void section(
            Side side, Yaml section, String path, Map<String, Setting> settings, Consumer<ConfigProblem> problems) {
        section.fields().forEach((key, node) -> {
            if (SECTION_KEYS.contains(key)) {
                settings.put(side.setting(key), setting(node, path));
            } else if (key.matches("allowed-(cn|hostname)")) {
                settings.put(side.label() + "-cert-" + key, setting(node, path));
            } else {
                problems.accept(new ConfigProblem(
                        ConfigProblem.Kind.IGNORED,
                        path + ":" + node.line(),
                        "etcd drops the key " + key + " in this section, without a word.",
                        "Use cert-file, key-file, trusted-ca-file or client-cert-auth, with no prefix."));
            }
        });
    }

    private static Setting setting(Yaml node, String path) {
        String value = node.kind() == Yaml.Kind.LIST
                ? node.items().stream().map(Yaml::text).collect(joining(","))
                : node.text();
        return new Setting(value, Setting.Layer.CONFIG_FILE, path + ":" + node.line());
    }
}
