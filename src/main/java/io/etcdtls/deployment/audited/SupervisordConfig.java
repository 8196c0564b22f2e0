package io.etcdtls.deployment.audited;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** supervisord's INI file, with the files that it includes. */
final class SupervisordConfig {
    private static final Pattern ENTRY = Pattern.compile("([^=:]++)[=:]\\s*+(.*)");
    private static final Pattern REFERENCE = Pattern.compile("%(%|\\(\\w++\\)\\d{0,2}[sd])");

    private final Map<String, Map<String, SourceText>> sections = new LinkedHashMap<>();

    SupervisordConfig(String path, HostFiles files) {
        parse(path, files);
        // An included file cannot include others.
        List<String> included = Stream.of(
                        expand(get("include", "files").text(), Map.of()).split("\\s+"))
                .filter(pattern -> !pattern.isEmpty())
                .flatMap(pattern -> glob(HostFile.resolve(HostFile.parent(path), pattern), files))
                .toList();
        files.prefetch(included);
        included.forEach(file -> parse(file, files));
    }

    List<String> programs() {
        return sections.keySet().stream()
                .filter(name -> name.startsWith("program:"))
                .toList();
    }

    SourceText get(String section, String key) {
        return sections.getOrDefault(section, Map.of()).getOrDefault(key, new SourceText("", ""));
    }

    /** The group that lists this program, or else its own name. */
    String group(String program) {
        return sections.keySet().stream()
                .filter(name -> name.startsWith("group:")
                        && List.of(get(name, "programs").text().split("\\s*,\\s*"))
                                .contains(program))
                .map(name -> name.substring("group:".length()))
                .findFirst()
                .orElse(program);
    }

    /** Puts values into "%(name)s" and "%(name)02d". Any other name, such as the host's, is unknown. */
    static String expand(String text, Map<String, String> values) {
        return Expansion.substitute(REFERENCE, text, reference -> {
            if (reference.equals("%")) {
                return "%";
            }
            String[] parts = reference.substring(1, reference.length() - 1).split("\\)", -1);
            String value = values.getOrDefault(parts[0], SourceText.UNKNOWN);
            int width = parts[1].isEmpty() ? 0 : Integer.parseInt(parts[1]);
            return (parts[1].startsWith("0") ? "0" : " ").repeat(Math.max(0, width - value.length())) + value;
        });
    }

    private void parse(String path, HostFiles files) {
        Map<String, SourceText> section = new HashMap<>();
        String key = "";
        int keyIndent = 0;
        int number = 0;
        for (String raw : files.get(path).content().text().lines().toList()) {
            // A comment starts even inside quotes.
            String line = raw.replaceFirst("(^|\\s)[;#].*", "")
                    .replace("%(here)s", HostFile.parent(path))
                    .strip();
            int indent = raw.length() - raw.stripLeading().length();
            SourceText text = new SourceText(line, path + ":" + ++number);
            Matcher entry = ENTRY.matcher(line);
            if (!key.isEmpty() && indent > keyIndent) {
                section.merge(key, text, (above, more) -> above.with(above.text() + "\n" + more.text()));
            } else if (line.matches("\\[.+]")) {
                section = sections.computeIfAbsent(line.substring(1, line.length() - 1), name -> new HashMap<>());
                key = "";
            } else if (entry.matches()) {
                key = entry.group(1).strip().toLowerCase(Locale.ROOT);
                keyIndent = indent;
                section.put(key, text.with(entry.group(2)));
            }
        }
    }

    private static Stream<String> glob(String pattern, HostFiles files) {
        if (!pattern.matches("/.*[*?\\[].*")) {
            return Stream.of(pattern);
        }
        try {
            PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + HostFile.name(pattern));
            return glob(HostFile.parent(pattern), files)
                    .flatMap(folder -> files.get(folder).children().stream()
                            .filter(name -> name.matches("[ -~&&[^.]][ -~]*") && matcher.matches(Path.of(name)))
                            .map(name -> HostFile.resolve(folder, name)));
        } catch (PatternSyntaxException e) {
            return Stream.of(pattern);
        }
    }
}
