package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The [Service] section of a unit, with its drop-ins applied in systemd's order. */
public record UnitFile(String name, List<Directive> directives, List<String> dropIns, Specifiers specifiers) {
    /** Highest precedence first. */
    static final List<String> FOLDERS = List.of(
            "/etc/systemd/system.control",
            "/run/systemd/system.control",
            "/run/systemd/transient",
            "/run/systemd/generator.early",
            "/etc/systemd/system",
            "/etc/systemd/system.attached",
            "/run/systemd/system",
            "/run/systemd/system.attached",
            "/run/systemd/generator",
            "/usr/local/lib/systemd/system",
            "/usr/lib/systemd/system",
            "/lib/systemd/system",
            "/run/systemd/generator.late");

    static final String YES = "(?i:yes|y|true|t|on|1)";

    public record Directive(String key, SourceText value) {}

    static List<String> paths(String name) {
        return Stream.concat(
                        FOLDERS.stream()
                                .flatMap(folder ->
                                        Stream.of(folder, folder + "/" + name, folder + "/" + template(name))),
                        DropInFolders.places(FOLDERS, List.of(name)).stream())
                .distinct()
                .toList();
    }

    /** The path of the unit's main file. */
    public static Optional<String> fragment(HostFiles files, String name) {
        files.prefetch(paths(name));
        return Stream.of(name, template(name))
                .flatMap(file -> FOLDERS.stream().map(folder -> folder + "/" + file))
                .filter(path -> files.get(path).exists())
                .findFirst();
    }

    static Optional<UnitFile> load(HostFiles files, String name, Consumer<ConfigProblem> problems) {
        return fragment(files, name)
                .map(path -> withDropIns(files, name, path, read(files, List.of(path), problems), problems));
    }

    /** A unit whose main file has, or would have once it is generated, these directives. */
    public static UnitFile withDropIns(
            HostFiles files, String name, String fragment, List<Directive> own, Consumer<ConfigProblem> problems) {
        SortedMap<String, String> dropIns = DropInFolders.dropIns(files, FOLDERS, DropInFolders.names(files, name));
        List<Directive> directives = new ArrayList<>(own);
        directives.addAll(read(files, dropIns.values(), problems));
        return new UnitFile(name, directives, List.copyOf(dropIns.keySet()), new Specifiers(files, name, fragment));
    }

    private static List<Directive> read(HostFiles files, Collection<String> paths, Consumer<ConfigProblem> problems) {
        List<Directive> directives = new ArrayList<>();
        for (String path : paths) {
            HostFile entry = files.get(path);
            if (entry.isFile()) {
                directives.addAll(parse(path, entry.content().text(), "[Service]", problems));
            } else if (entry.exists()) {
                problems.accept(ConfigProblem.malformed(
                        path, "This unit file cannot be read: " + entry.problem() + ".", "Repair or remove it."));
            }
        }
        return directives;
    }

    /** The directives under one heading of a file in systemd's syntax. */
    public static List<Directive> section(String path, String text, String heading) {
        return parse(path, text, heading, problem -> {});
    }

    static List<Directive> parse(String path, String text, String heading, Consumer<ConfigProblem> problems) {
        List<Directive> directives = new ArrayList<>();
        List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
        String section = "";
        StringBuilder joined = new StringBuilder();
        int first = 0;
        for (int i = 0; i <= lines.size(); i++) {
            String line = i < lines.size() ? lines.get(i) : "";
            if (line.strip().startsWith("#") || line.strip().startsWith(";")) {
                continue;
            }
            first = joined.isEmpty() ? i + 1 : first;
            if (continues(line)) {
                joined.append(line, 0, line.length() - 1).append(' ');
                continue;
            }
            String whole = joined.append(line).toString().strip();
            joined.setLength(0);
            String[] parts = whole.split("=", 2);
            if (whole.startsWith("[")) {
                section = whole;
            } else if (parts.length == 2 && section.equals(heading)) {
                directives.add(new Directive(parts[0].strip(), new SourceText(parts[1].strip(), path + ":" + first)));
            }
            boolean misplaced = !section.equals("[Service]") && whole.matches("(?s)(Environment|ExecStart).*");
            if (misplaced || whole.startsWith("ETCD_") || whole.startsWith("--")) {
                String remedy = misplaced
                        ? "Put it under a [Service] heading."
                        : "Put a variable after Environment=, and end the line before a flag with a backslash.";
                problems.accept(ConfigProblem.ignored(path + ":" + first, "systemd drops this line.", remedy));
            }
        }
        return directives;
    }

    private static boolean continues(String line) {
        int backslashes = 0;
        while (backslashes < line.length() && line.charAt(line.length() - 1 - backslashes) == '\\') {
            backslashes++;
        }
        return backslashes % 2 == 1;
    }

    public static String template(String name) {
        return name.contains("@") ? name.replaceFirst("@.*(\\.\\w+)$", "@$1") : name;
    }

    /** The values of a list setting, which an empty assignment resets. */
    public List<SourceText> all(String key) {
        return all(directives, key);
    }

    public static List<SourceText> all(List<Directive> directives, String key) {
        List<SourceText> values = new ArrayList<>();
        for (Directive directive : directives) {
            if (directive.key().equals(key) && directive.value().text().isEmpty()) {
                values.clear();
            } else if (directive.key().equals(key)) {
                values.add(directive.value());
            }
        }
        return values;
    }

    public static Optional<SourceText> last(List<Directive> directives, String key) {
        return all(directives, key).stream().reduce((earlier, later) -> later);
    }

    Optional<String> last(String key) {
        return last(directives, key).map(value -> specify(value.text()));
    }

    /** The assignment that counts, as "Key=value". */
    Optional<SourceText> directive(String key) {
        return last(directives, key).map(value -> value.with(key + "=" + value.text()));
    }

    String specify(String text) {
        return specifiers.expand(text);
    }

    List<SourceText> specify(List<SourceText> words) {
        return words.stream().map(word -> word.with(specify(word.text()))).toList();
    }

    String workingFolder() {
        return last("WorkingDirectory").orElse("/").replaceFirst("^-", "");
    }
}
