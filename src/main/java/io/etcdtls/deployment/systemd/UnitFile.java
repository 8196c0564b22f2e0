package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The [Service] section of a unit, with its drop-ins applied in systemd's order. */
record UnitFile(String name, List<Directive> directives, List<String> dropIns, Specifiers specifiers) {
    /** Highest precedence first. */
    static final List<String> FOLDERS = List.of(
            "/etc/systemd/system.control",
            "/run/systemd/transient",
            "/etc/systemd/system",
            "/run/systemd/system",
            "/run/systemd/generator",
            "/usr/local/lib/systemd/system",
            "/usr/lib/systemd/system",
            "/lib/systemd/system");

    static final String YES = "(?i:yes|y|true|t|on|1)";

    record Directive(String key, SourceText value) {}

    static List<String> paths(String name) {
        return FOLDERS.stream()
                .flatMap(folder -> Stream.concat(Stream.of(name, template(name)), dropInFolders(name).stream())
                        .map(file -> folder + "/" + file))
                .distinct()
                .toList();
    }

    static Optional<UnitFile> load(HostFiles files, String name, Consumer<ConfigProblem> problems) {
        files.prefetch(paths(name));
        Optional<String> fragment = Stream.of(name, template(name))
                .flatMap(file -> FOLDERS.stream().map(folder -> folder + "/" + file))
                .filter(path -> files.get(path).exists())
                .findFirst();
        if (fragment.isEmpty()) {
            return Optional.empty();
        }
        // Drop-ins apply in the order of their names, and of two with one name only the higher folder's counts.
        SortedMap<String, String> dropIns = new TreeMap<>();
        for (String folder : FOLDERS) {
            for (String dropInFolder : dropInFolders(name)) {
                String path = folder + "/" + dropInFolder;
                for (String child : files.get(path).children()) {
                    if (child.endsWith(".conf") && !child.startsWith(".")) {
                        dropIns.putIfAbsent(child, path + "/" + child);
                    }
                }
            }
        }
        List<Directive> directives = new ArrayList<>();
        for (String path :
                Stream.concat(fragment.stream(), dropIns.values().stream()).toList()) {
            HostFile entry = files.get(path);
            if (entry.isFile()) {
                directives.addAll(parse(path, entry.content().text(), problems));
            } else if (entry.exists()) {
                problems.accept(new ConfigProblem(
                        ConfigProblem.Kind.MALFORMED,
                        path,
                        "This unit file cannot be read: " + entry.problem() + ".",
                        "Repair or remove it."));
            }
        }
        return Optional.of(new UnitFile(
                name, directives, List.copyOf(dropIns.keySet()), new Specifiers(files, name, fragment.get())));
    }

    static List<Directive> parse(String path, String text, Consumer<ConfigProblem> problems) {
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
            } else if (parts.length == 2 && section.equals("[Service]")) {
                directives.add(new Directive(parts[0].strip(), new SourceText(parts[1].strip(), path + ":" + first)));
            }
            boolean misplaced = !section.equals("[Service]") && whole.matches("(?s)(Environment|ExecStart).*");
            if (misplaced || whole.startsWith("ETCD_") || whole.startsWith("--")) {
                problems.accept(
                        new ConfigProblem(
                                ConfigProblem.Kind.IGNORED,
                                path + ":" + first,
                                "systemd drops this line.",
                                misplaced
                                        ? "Put it under a [Service] heading."
                                        : "Put a variable after Environment=, and end the line before a flag with a backslash."));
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

    private static String template(String name) {
        return name.replaceFirst("@.*\\.service$", "@.service");
    }

    private static List<String> dropInFolders(String name) {
        List<String> folders = new ArrayList<>(List.of(name + ".d", template(name) + ".d"));
        for (int dash = name.split("@", -1)[0].lastIndexOf('-'); dash > 0; dash = name.lastIndexOf('-', dash - 1)) {
            folders.add(name.substring(0, dash + 1) + ".service.d");
        }
        folders.add("service.d");
        return folders.stream().distinct().toList();
    }

    /** The values of a list setting, which an empty assignment resets. */
    List<SourceText> all(String key) {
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

    Optional<String> last(String key) {
        return all(key).stream().reduce((earlier, later) -> later).map(value -> specify(value.text()));
    }

    /** The assignment that counts, as "Key=value". */
    Optional<SourceText> directive(String key) {
        return all(key).stream().reduce((earlier, later) -> later).map(value -> value.with(key + "=" + value.text()));
    }

    String specify(String text) {
        return specifiers.expand(text);
    }
}
