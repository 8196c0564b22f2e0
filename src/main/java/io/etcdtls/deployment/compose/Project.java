package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files that Compose would load now, and the variables that it would put into them. */
final class Project {
    private static final int MAX_FILES = 100;

    private final Invocation invocation;
    private final HostFiles host;
    private final Consumer<ConfigProblem> problems;
    private final Map<String, String> variables = new HashMap<>();
    private final Set<String> used =
            new TreeSet<>(Set.of("COMPOSE_FILE", "COMPOSE_PATH_SEPARATOR", "COMPOSE_PROJECT_NAME"));
    private final List<Document> documents = new ArrayList<>();
    private Optional<String> newOverride = Optional.empty();
    private int filesRead;

    Project(Invocation invocation, HostFiles host, Consumer<ConfigProblem> problems) {
        this.invocation = invocation;
        this.host = host;
        this.problems = problems;
        List<String> usual = invocation.inFolder(List.of(".env"));
        host.prefetch(Stream.of(
                        usual,
                        invocation.files(),
                        invocation.environmentFiles(),
                        invocation.inFolder(Invocation.MAIN_FILES),
                        invocation.inFolder(Invocation.OVERRIDE_FILES))
                .flatMap(List::stream)
                .toList());
        variables.putAll(Map.of("PWD", invocation.folder(), "HOME", "/root"));
        invocation
                .unit()
                .ifPresent(unit -> unit.variables().forEach((name, value) -> variables.put(name, value.text())));
        // The caller's own variables beat those of every file.
        Set<String> callers = Set.copyOf(variables.keySet());
        for (String path : invocation.environmentFiles().isEmpty() ? usual : invocation.environmentFiles()) {
            variablesIn(path, !usual.contains(path)).forEach((name, value) -> {
                if (!callers.contains(name)) {
                    variables.put(name, value.text());
                }
            });
        }
        paths().forEach(path -> load(path, invocation.folder()));
    }

    private List<String> paths() {
        if (!invocation.files().isEmpty()) {
            return invocation.files();
        }
        if (variables.containsKey("COMPOSE_FILE")) {
            return invocation.inFolder(List.of(variables
                    .get("COMPOSE_FILE")
                    .split(Pattern.quote(variables.getOrDefault("COMPOSE_PATH_SEPARATOR", ":")), -1)));
        }
        String main = first(Invocation.MAIN_FILES)
                .orElse(invocation.inFolder(Invocation.MAIN_FILES).get(0));
        Optional<String> override = first(Invocation.OVERRIDE_FILES);
        newOverride =
                override.isEmpty() ? Optional.of(main.replaceFirst("\\.(ya?ml)$", ".override.$1")) : Optional.empty();
        return Stream.concat(Stream.of(main), override.stream()).toList();
    }

    private Optional<String> first(List<String> names) {
        return invocation.inFolder(names).stream()
                .filter(path -> host.get(path).exists())
                .findFirst();
    }

    private void load(String path, String folder) {
        read(path, folder).ifPresent(document -> {
            for (Yaml entry : document.root().at("include").items()) {
                List<Yaml> included = each(entry.kind() == Yaml.Kind.MAPPING ? entry.at("path") : entry);
                included.stream()
                        .map(file -> Syntax.path(folder, value(document, file).text()))
                        .forEach(file -> load(file, HostFile.parent(file)));
            }
            documents.add(document);
        });
    }

    private Optional<Document> read(String path, String folder) {
        HostFile file = host.get(path);
        if (!file.isFile() || ++filesRead > MAX_FILES) {
            malformed(
                    path,
                    file.isFile()
                            ? "files include or extend each other past the limit of " + MAX_FILES
                            : file.problem());
            return Optional.empty();
        }
        try {
            return Optional.of(new Document(
                    path,
                    folder,
                    file.content().text(),
                    Yaml.parse(file.content().text())));
        } catch (Yaml.Malformed e) {
            malformed(path + ":" + e.line(), Failure.reason(e));
            return Optional.empty();
        }
    }

    Invocation invocation() {
        return invocation;
    }

    List<Document> documents() {
        return List.copyOf(documents);
    }

    /** A file that does not exist yet, and that Compose would load by itself. */
    Optional<String> newOverride() {
        return newOverride;
    }

    String name() {
        Stream<String> written = documents.stream()
                .map(document -> value(document, document.root().at("name")).text());
        return Stream.of(
                        invocation.name(),
                        variables.getOrDefault("COMPOSE_PROJECT_NAME", ""),
                        written.reduce("", (earlier, later) -> later.isEmpty() ? earlier : later))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse(HostFile.name(invocation.folder())
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9_-]", "")
                        .replaceFirst("^[_-]+", ""));
    }

    List<String> services() {
        return documents.stream()
                .flatMap(document -> document.root().at("services").fields().keySet().stream())
                .distinct()
                .toList();
    }

    List<Document.Layer> layers(String service) {
        filesRead = 0;
        return documents.stream()
                .filter(document -> document.mentions(service))
                .flatMap(document -> extended(document, service).stream())
                .toList();
    }

    private List<Document.Layer> extended(Document document, String service) {
        List<Document.Layer> layers = new ArrayList<>();
        Yaml base = document.service(service).at("extends");
        if (base.kind() != Yaml.Kind.NULL) {
            String file = value(document, base.at("file")).text();
            String path = file.isEmpty() ? document.path() : Syntax.path(document.folder(), file);
            String name = value(document, base.kind() == Yaml.Kind.SCALAR ? base : base.at("service"))
                    .text();
            read(path, file.isEmpty() ? document.folder() : HostFile.parent(path))
                    .ifPresent(other -> layers.addAll(extended(other, name)));
        }
        layers.add(new Document.Layer(document, document.service(service)));
        return layers;
    }

    /** The engine's name for a volume of this project. */
    String volumeName(String key) {
        String name = name() + "_" + key;
        for (Document document : documents) {
            Yaml volume = document.root().at("volumes", key);
            Yaml own = volume.fields().getOrDefault("name", volume.at("external", "name"));
            name = own.kind() == Yaml.Kind.SCALAR
                    ? value(document, own).text()
                    : volume.at("external").text().equals("true") ? key : name;
        }
        return name;
    }

    /** Where a list is expected, Compose takes a lone value too. */
    static List<Yaml> each(Yaml node) {
        return node.kind() == Yaml.Kind.SCALAR ? List.of(node) : node.items();
    }

    SourceText value(Document document, Yaml node) {
        try {
            return new SourceText(Syntax.interpolate(node.text(), this::variable), document.where(node));
        } catch (IllegalArgumentException e) {
            malformed(document.where(node), Failure.reason(e));
            return new SourceText(SourceText.UNKNOWN, document.where(node));
        }
    }

    Optional<String> variable(String name) {
        used.add(name);
        return Optional.ofNullable(variables.get(name));
    }

    Map<String, SourceText> variablesIn(String path, boolean required) {
        HostFile file = host.get(path);
        if (required && !file.isFile()) {
            malformed(path, file.problem());
        }
        try {
            return Syntax.variables(path, file.content().text(), this::variable);
        } catch (IllegalArgumentException e) {
            malformed(path, Failure.reason(e));
            return Map.of();
        }
    }

    /** The unit's variables that the files have asked for so far. A call of ours has to set them too. */
    Map<String, String> neededFromUnit() {
        Map<String, String> needed = new TreeMap<>();
        invocation.unit().ifPresent(unit -> unit.variables().forEach((name, value) -> needed.put(name, value.text())));
        needed.keySet().retainAll(used);
        return needed;
    }

    private void malformed(String where, String reason) {
        problems.accept(ConfigProblem.malformed(
                where,
                "Compose cannot load this: " + reason + ".",
                "Correct it until \"docker compose config\" passes with no variable from your shell."));
    }
}
