package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes settings into units, environment files and scripts, in the style that each has. It works on the text alone, so
 * a result counts only once it has been read again.
 *
 * @param theirs what the files give now
 * @param wanted what they should give
 */
record SettingsInPlace(Deployment theirs, FileSnapshot files, Deployment wanted) {
    private static final String NO_COMMENT = "(?m)^(?![ \\t]*[#;])";
    private static final String VALUE = "(\\\\?[\"']?)[^\\s\"';\\\\]*";
    private static final Pattern RUN =
            Pattern.compile(NO_COMMENT + ".*\\b(?:docker|podman|nerdctl)[\"']?[ \\t]+run\\b");
    private static final Pattern QUADLET = Pattern.compile("(?m)^\\[Container][ \\t]*");

    /** With {@code flags}, a flag is changed where it stands. Without, only variables are. */
    Map<String, Blob> written(boolean flags) {
        Map<String, String> texts = new TreeMap<>();
        theirs.command().stream()
                .flatMap(call -> Stream.concat(call.arguments().stream(), call.variables().values().stream()))
                .map(SourceText::file)
                .filter(path -> files.get(path).isFile())
                .forEach(path -> texts.put(path, files.get(path).content().text()));
        theirs.configuration()
                .run()
                .map(run -> run.engine().file())
                .ifPresent(path -> texts.put(path, files.get(path).content().text()));

        Map<String, String> added = new TreeMap<>();
        for (String key : theirs.settings().differences(wanted.settings())) {
            String value = wanted.settings().value(key);
            if (theirs.settings().has(key)) {
                texts.replaceAll((path, text) ->
                        flags ? flag(variable(text, key, value), key, value) : variable(text, key, value));
            } else {
                added.put(key, value);
            }
        }
        add(texts, added);
        wanted.settings().tlsPaths().stream()
                .filter(path -> !theirs.hostPath(path).equals(wanted.hostPath(path)))
                .map(HostFile::parent)
                .distinct()
                .forEach(folder -> texts.replaceAll((path, text) -> mount(text, folder + ":" + folder + ":ro")));

        Map<String, Blob> written = new TreeMap<>();
        texts.forEach((path, text) -> written.put(path, Blob.of(text)));
        written.entrySet()
                .removeIf(
                        file -> file.getValue().equals(files.get(file.getKey()).content()));
        return written;
    }

    private static String variable(String text, String key, String value) {
        return replace(text, "\\b" + Settings.variable(key) + "=", value);
    }

    private static String flag(String text, String key, String value) {
        return replace(text, "(?<![\\w-])--?" + Pattern.quote(key) + "(?:=|[ \\t]+(?![-\\\\]))", value);
    }

    private static String replace(String text, String name, String value) {
        return Pattern.compile(NO_COMMENT + "(.*?" + name + ")" + VALUE)
                .matcher(text)
                .replaceAll("$1$2" + Matcher.quoteReplacement(value));
    }

    /** New settings go beside one of the URLs, and are written as that one is. */
    private void add(Map<String, String> texts, Map<String, String> added) {
        Optional<String> anchor = Stream.of(Side.PEER.listen(), Side.CLIENT.listen())
                .filter(theirs.settings()::has)
                .findFirst();
        if (anchor.isEmpty() || added.isEmpty()) {
            return;
        }
        Setting place = Objects.requireNonNull(theirs.settings().all().get(anchor.get()));
        String name = place.layer() == Setting.Layer.FLAG
                ? "--?" + anchor.get() + "(?:=|[ \\t]+)"
                : Settings.variable(anchor.get()) + "=";
        texts.computeIfPresent(new SourceText("", place.where()).file(), (path, text) -> {
            Matcher found = Pattern.compile(NO_COMMENT + "(.*?)" + name + "(\\\\?[\"']?)[^\\s\"';\\\\]*\\2(.*)")
                    .matcher(text);
            if (!found.find()) {
                return text;
            }
            String newline = text.contains("\r\n") ? "\r\n" : "\n";
            String before = found.group(1);
            // A setting with a line to itself is a pattern for more such lines.
            boolean ownLine = before.matches("[ \\t]*(export[ \\t]+|Environment=|-e[ \\t]+|--env[ =])?[\"']?")
                    && found.group(3).matches("[\"']?[ \\t]*\\\\?");
            boolean last = before.matches("[ \\t]*-.*") || place.layer() == Setting.Layer.FLAG;
            StringBuilder more = new StringBuilder();
            added.forEach((key, value) -> {
                String word = (place.layer() == Setting.Layer.FLAG ? "--" + key : Settings.variable(key)) + "="
                        + found.group(2) + value + found.group(2);
                if (ownLine) {
                    more.append(before)
                            .append(word)
                            .append(found.group(3))
                            .append(last && !found.group(3).endsWith("\\") ? " \\" : "")
                            .append(newline);
                } else {
                    more.append(word).append(separator(before));
                }
            });
            int at = ownLine ? found.start() : found.end(1);
            return text.substring(0, at) + more + text.substring(at);
        });
    }

    /** Within a line, each new word has to end as the anchor's own begins. */
    private static String separator(String before) {
        Matcher lead =
                Pattern.compile("(?<=[\\s=])(-e[ \\t]+|--env[ =])?([\"']?)$").matcher(before);
        if (!lead.find() || (before.matches(".*\\w=[\"']") && !before.matches(".*(Environment|--env)=[\"']"))) {
            return " ";
        }
        return lead.group(2) + " " + lead.group();
    }

    private static String mount(String text, String volume) {
        String literal = Matcher.quoteReplacement(volume);
        return QUADLET.matcher(text).find()
                ? QUADLET.matcher(text)
                        .replaceFirst("$0" + (text.contains("\r\n") ? "\r\n" : "\n") + "Volume=" + literal)
                : RUN.matcher(text).replaceAll("$0 --volume=" + literal);
    }
}
