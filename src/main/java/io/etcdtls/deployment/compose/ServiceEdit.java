package io.etcdtls.deployment.compose;

import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.YamlEdit;
import io.etcdtls.host.Script;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes one service in the text of one Compose file, and no other service there. */
final class ServiceEdit {
    private static final String PLACEHOLDER = "x-etcdtls-new-key";

    private final String original;
    private final String service;
    private String text;

    ServiceEdit(String text, String service) {
        this.original = text;
        this.text = text;
        this.service = service;
    }

    /** An empty value is as good as none to etcd, and hides one from an earlier file. */
    void variable(String name, String value) throws Yaml.Malformed {
        Yaml environment = own("environment");
        if (environment.kind() != Yaml.Kind.LIST) {
            put(path("environment"), environment, name, literal(value));
            return;
        }
        OptionalInt present = IntStream.range(0, environment.items().size())
                .filter(index -> (environment.items().get(index).text() + "=").startsWith(name + "="))
                .max();
        String item = literal(name + "=" + value);
        text = present.isPresent()
                ? YamlEdit.set(text, path("environment", Integer.toString(present.getAsInt())), item)
                : YamlEdit.append(text, path("environment"), item);
    }

    /** @param ours whether the folder may be relabelled, without which SELinux keeps a container out */
    void mount(String folder, boolean ours) throws Yaml.Malformed {
        own("volumes");
        text = YamlEdit.append(text, path("volumes"), literal(folder + ":" + folder + (ours ? ":ro,z" : ":ro")));
    }

    /** Replaces a flag where it stands in the command or the entrypoint. An empty value removes it. */
    void flag(String key, String flag, String value) throws Yaml.Malformed {
        Yaml command = own(key);
        if (command.kind() == Yaml.Kind.SCALAR) {
            inLine(path(key), command, flag, value);
        }
        List<Yaml> words = command.items();
        // From the end, so that no edit moves a word that is still to be looked at.
        for (int i = words.size() - 1; i >= 0; i--) {
            String word = words.get(i).text();
            List<String> place = path(key, Integer.toString(i));
            if (!word.matches("--?" + Pattern.quote(flag) + "(=.*)?")) {
                inLine(place, words.get(i), flag, value);
                continue;
            }
            if (!word.contains("=")
                    && i + 1 < words.size()
                    && !words.get(i + 1).text().startsWith("-")) {
                text = YamlEdit.remove(text, path(key), i + 1);
            }
            text = value.isEmpty()
                    ? YamlEdit.remove(text, path(key), i)
                    : YamlEdit.set(text, place, literal("--" + flag + "=" + value));
        }
    }

    private void inLine(List<String> place, Yaml line, String flag, String value) throws Yaml.Malformed {
        Pattern given = Pattern.compile("(?<!\\S)--?" + Pattern.quote(flag)
                + "(?:(?:=|\\s++(?![-\\\\]))(?:\"[^\"]*+\"|'[^']*+'|[^\\s;])*+|(?!\\S))");
        if (!given.matcher(line.text()).find()) {
            return;
        }
        String word = "--" + flag + "=" + (value.matches("[\\w@%+=:,./-]*") ? value : Script.quote(value));
        String replacement = Matcher.quoteReplacement(value.isEmpty() ? "" : word.replace("$", "$$"));
        int start = line.start();
        int end = line.end();
        // A command that is spread over lines keeps them.
        text = text.startsWith(">", start) || text.startsWith("|", start)
                ? text.substring(0, start)
                        + given.matcher(text.substring(start, end)).replaceAll(replacement)
                        + text.substring(end)
                : YamlEdit.set(
                        text, place, Yaml.quote(given.matcher(line.text()).replaceAll(replacement)));
    }

    /** @throws Yaml.Malformed if an anchor would carry the edit into another service */
    String result() throws Yaml.Malformed {
        Yaml after = Yaml.parse(text).at("services");
        for (Map.Entry<String, Yaml> other :
                Yaml.parse(original).at("services").fields().entrySet()) {
            if (!other.getKey().equals(service)
                    && !Document.flow(other.getValue()).equals(Document.flow(after.at(other.getKey())))) {
                throw new Yaml.Malformed(
                        other.getValue().line(), "the service " + other.getKey() + " shares the lines to change");
            }
        }
        return text;
    }

    /** The value of a key. One that comes from an anchor is copied here first, since others may use the anchor. */
    private Yaml own(String key) throws Yaml.Malformed {
        Yaml definition = Yaml.parse(text).at("services", service);
        Yaml value = definition.at(key);
        if (value.kind() != Yaml.Kind.NULL && (!within(value, definition) || text.startsWith("*", value.start()))) {
            put(path(), definition, key, Document.flow(value));
        }
        return Yaml.parse(text).at("services", service, key);
    }

    /** A key that "<<" has merged in is written elsewhere, so the mapping gets one of its own. */
    private void put(List<String> place, Yaml mapping, String key, String value) throws Yaml.Malformed {
        boolean merged = mapping.fields().containsKey(key) && !within(mapping.at(key), mapping);
        text = YamlEdit.set(
                        text,
                        Stream.concat(place.stream(), Stream.of(merged ? PLACEHOLDER : key))
                                .toList(),
                        value)
                .replace(PLACEHOLDER, key);
    }

    private static boolean within(Yaml inner, Yaml outer) {
        return inner.start() >= outer.start() && inner.end() <= outer.end();
    }

    private List<String> path(String... keys) {
        return Stream.concat(Stream.of("services", service), Stream.of(keys)).toList();
    }

    /** Compose would take a lone dollar sign for a variable. */
    private static String literal(String value) {
        return Yaml.quote(value.replace("$", "$$"));
    }
}
