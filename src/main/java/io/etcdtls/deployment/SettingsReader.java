package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Applies etcd's own precedence: a config file silences everything else, and a flag beats its variable. */
final class SettingsReader {
    private static final Pattern FLAG = Pattern.compile("--?([A-Za-z][\\w.-]*)(?:=(.*))?", Pattern.DOTALL);

    private static final List<String> IDENTITY = List.of(
            "name", "listen-client-urls", "advertise-client-urls", "listen-peer-urls", "initial-advertise-peer-urls");

    private SettingsReader() {}

    /** @param file finds a path as the process would */
    static Settings read(StartCommand call, Function<String, HostFile> file, Consumer<ConfigProblem> problems) {
        Map<String, Setting> settings = new TreeMap<>();
        flags(call.arguments(), problems).forEach(flag -> settings.put(flag.key(), flag.setting()));
        Set<String> flags = Set.copyOf(settings.keySet());
        variables(call).forEach(variable -> settings.putIfAbsent(variable.key(), variable.setting()));
        settings.forEach((key, setting) -> {
            if (key.endsWith("-file") && setting.value().endsWith("\r")) {
                problems.accept(ConfigProblem.malformed(
                        setting.where(),
                        "This line ends in a carriage return, which a shell keeps, so " + key
                                + " names a file that does not exist.",
                        "Save the file with Unix line ends."));
            }
        });
        Setting config = settings.get("config-file");
        if (config == null || config.value().isEmpty()) {
            settings.forEach((key, flag) -> {
                // etcd looks for the name alone, so an empty variable is in the way too.
                SourceText variable = call.variables().get(Settings.variable(key));
                if (variable != null && flags.contains(key)) {
                    problems.accept(new ConfigProblem(
                            ConfigProblem.Kind.CONFLICT,
                            flag.where(),
                            "--" + key + " is given here, and "
                                    + (variable.text().isEmpty() ? "an empty " : "") + Settings.variable(key) + " at "
                                    + variable.where() + ".",
                            "Keep only one of the two."));
                }
            });
            return new Settings(settings);
        }
        settings.forEach((key, setting) -> {
            if (!key.matches("config-file|unsupported-arch")) {
                problems.accept(ConfigProblem.ignored(
                        setting.where(),
                        (setting.layer() == Setting.Layer.FLAG ? "--" + key : Settings.variable(key))
                                + " has no effect: with a config file, etcd reads no other flag or variable.",
                        "Move it into " + config.value() + ", or remove it."));
            }
        });
        Map<String, Setting> fromFile = new HashMap<>(Map.of("config-file", config));
        ConfigFile.read(config.value(), file.apply(config.value()), problems)
                .forEach(entry -> fromFile.put(entry.key(), entry.setting()));
        return new Settings(fromFile);
    }

    /** As {@link #read}. Arguments that only a running host would tell may hold the name and the URLs, so etcd's defaults must not be judged. */
    static Settings inFiles(StartCommand call, Function<String, HostFile> file, Consumer<ConfigProblem> problems) {
        Settings known = read(call, file, problems);
        if (known.has("listen-client-urls") || known.has("config-file")) {
            return known;
        }
        Map<String, Setting> all = new HashMap<>(known.all());
        for (int i = 1; i < call.arguments().size(); i++) {
            SourceText word = call.arguments().get(i);
            if (word.text().equals(SourceText.UNKNOWN)
                    && !call.arguments().get(i - 1).text().matches("-[^=]*")) {
                IDENTITY.forEach(
                        key -> all.putIfAbsent(key, new Setting(word.text(), Setting.Layer.FLAG, word.where())));
            }
        }
        return new Settings(all);
    }

    /** All that etcd parses: every flag, and then either the config file or the variables that no flag shadows. */
    static List<WrittenSetting> written(StartCommand call, Settings settings, Function<String, HostFile> file) {
        String config = settings.value("config-file");
        List<WrittenSetting> written = flags(call.arguments(), problem -> {});
        if (config.isEmpty()) {
            variables(call).stream()
                    .filter(variable -> variable.setting().equals(settings.all().get(variable.key())))
                    .forEach(written::add);
        } else {
            written.addAll(ConfigFile.read(config, file.apply(config), problem -> {}));
        }
        return written;
    }

    private static List<WrittenSetting> variables(StartCommand call) {
        List<WrittenSetting> variables = new ArrayList<>();
        call.variables().forEach((name, value) -> {
            if (name.startsWith("ETCD_") && !value.text().isEmpty() && !BitnamiScript.owns(name)) {
                String key = name.substring("ETCD_".length())
                        .toLowerCase(Locale.ROOT)
                        .replace('_', '-');
                // Any other spelling is another variable, which etcd does not read.
                if (Settings.variable(key).equals(name)) {
                    variables.add(WrittenSetting.text(key, value, Setting.Layer.VARIABLE));
                }
            }
        });
        return variables;
    }

    private static List<WrittenSetting> flags(List<SourceText> arguments, Consumer<ConfigProblem> problems) {
        List<WrittenSetting> flags = new ArrayList<>();
        Iterator<SourceText> words = arguments.stream().skip(1).iterator();
        while (words.hasNext()) {
            SourceText word = words.next();
            Matcher flag = FLAG.matcher(word.text());
            if (flag.matches()) {
                String key = flag.group(1);
                boolean valueFollows = flag.group(2) == null && !KnownSettings.isSwitch(key);
                if (valueFollows && !words.hasNext() && KnownSettings.inAnyRelease(key, Setting.Layer.FLAG)) {
                    problems.accept(malformed(
                            word,
                            "--" + key + " is the last argument and has no value",
                            "Give it one. A variable that is empty and unquoted leaves none."));
                    break;
                }
                String value = flag.group(2) != null
                        ? flag.group(2)
                        : valueFollows && words.hasNext() ? words.next().text() : "true";
                flags.add(WrittenSetting.text(key, word.with(value), Setting.Layer.FLAG));
            } else if (!word.text().contains(SourceText.UNKNOWN)
                    && (words.hasNext() || !word.text().equals("--"))) {
                problems.accept(malformed(
                        word,
                        "One of etcd's arguments here is not a flag",
                        "Write a switch as --name=true, and quote a value that has spaces."));
                break;
            }
        }
        return flags;
    }

    private static ConfigProblem malformed(SourceText word, String cause, String remedy) {
        return ConfigProblem.malformed(word.where(), cause + ", so etcd will not start.", remedy);
    }
}
