package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** One service, with its layers merged as Compose merges them. */
record Definition(Project project, List<Document.Layer> layers) {
    /** A value of one key, in the file that has it. */
    record Entry(Document file, Yaml node) {}

    static Definition of(Project project, String service) {
        return new Definition(project, project.layers(service));
    }

    /** The values of a key that count, earliest first. The tags !reset and !override drop those before them. */
    List<Entry> all(String key) {
        List<Entry> entries = new ArrayList<>();
        for (Document.Layer layer : layers) {
            Yaml node = layer.service().at(key);
            String source = layer.file().source(node);
            if (source.startsWith("!reset") || source.startsWith("!override")) {
                entries.clear();
            }
            if (node.kind() != Yaml.Kind.NULL && !source.startsWith("!reset")) {
                entries.add(new Entry(layer.file(), node));
            }
        }
        return entries;
    }

    Optional<Entry> last(String key) {
        return all(key).stream().reduce((earlier, later) -> later);
    }

    Optional<SourceText> text(String key) {
        return last(key).map(entry -> project.value(entry.file(), entry.node()));
    }

    private List<Entry> items(String key) {
        return all(key).stream()
                .flatMap(entry -> Project.each(entry.node()).stream().map(item -> new Entry(entry.file(), item)))
                .toList();
    }

    /** A field of an item in the long syntax, or with no field the item itself. */
    private String field(Entry item, String... key) {
        return project.value(item.file(), item.node().at(key)).text();
    }

    /** The command or the entrypoint. */
    Optional<List<SourceText>> words(String key) {
        return last(key).map(entry -> {
            SourceText whole = project.value(entry.file(), entry.node());
            return entry.node().kind() == Yaml.Kind.LIST
                    ? entry.node().items().stream()
                            .map(item -> project.value(entry.file(), item))
                            .toList()
                    : whole.each(Syntax.words(whole.text()));
        });
    }

    /** Every "environment" beats every env_file, whichever file names it. */
    Map<String, SourceText> environment() {
        Map<String, SourceText> variables = new HashMap<>();
        for (Entry item : items("env_file")) {
            String path = item.node().kind() == Yaml.Kind.MAPPING ? field(item, "path") : field(item);
            variables.putAll(project.variablesIn(
                    Syntax.path(item.file().folder(), path),
                    !field(item, "required").equals("false")));
        }
        // A name with no value takes the one that Compose itself has, or is unset.
        BiConsumer<String, String> inherit = (name, where) -> {
            variables.remove(name);
            project.variable(name).ifPresent(value -> variables.put(name, new SourceText(value, where)));
        };
        for (Entry entry : all("environment")) {
            entry.node().fields().forEach((name, value) -> {
                if (value.kind() == Yaml.Kind.NULL || entry.file().source(value).startsWith("!reset")) {
                    inherit.accept(name, entry.file().where(value));
                } else {
                    variables.put(name, project.value(entry.file(), value));
                }
            });
            for (Yaml item : entry.node().items()) {
                SourceText line = project.value(entry.file(), item);
                String[] parts = line.text().split("=", 2);
                if (parts.length == 2) {
                    variables.put(parts[0], line.with(parts[1]));
                } else {
                    inherit.accept(parts[0], line.where());
                }
            }
        }
        return variables;
    }

    /** The places where the container has a tmpfs. */
    Stream<String> tmpfs() {
        return Stream.of(
                        text("tmpfs").stream().map(SourceText::text),
                        items("tmpfs").stream().map(item -> field(item)),
                        items("volumes").stream()
                                .filter(item -> field(item, "type").equals("tmpfs"))
                                .map(item -> field(item, "target")))
                .flatMap(targets -> targets)
                .map(target -> target.split(":", 2)[0])
                .filter(target -> target.startsWith("/"));
    }

    /** Volumes, and the secrets and configs that are files. Of two at one target the later counts. */
    List<Mount> mounts() {
        Map<String, Mount> mounts = new LinkedHashMap<>();
        for (Entry item : items("volumes")) {
            List<String> parts = item.node().kind() == Yaml.Kind.MAPPING
                    ? List.of(
                            field(item, "source"),
                            field(item, "target"),
                            field(item, "read_only").equals("true") ? "ro" : "")
                    : List.of((field(item).contains(":") ? field(item) + ":" : ":" + field(item) + ":").split(":", -1));
            String source = parts.get(0);
            String target = Syntax.path("/", parts.get(1));
            if (field(item, "type").equals("tmpfs")) {
                mounts.remove(target);
            } else {
                boolean bind = source.matches("[./~].*") || field(item, "type").equals("bind");
                String onHost = bind
                        ? Syntax.path(item.file().folder(), source)
                        : source.isEmpty() ? "" : project.volumeName(source);
                boolean readOnly = List.of(parts.get(2).split(",")).contains("ro");
                mounts.put(target, new Mount(onHost, target, readOnly));
            }
        }
        Map.of("secrets", "/run/secrets", "configs", "/")
                .forEach((key, folder) -> items(key).forEach(item -> {
                    String name = item.node().kind() == Yaml.Kind.MAPPING ? field(item, "source") : field(item);
                    String target = Syntax.path(folder, field(item, "target").isEmpty() ? name : field(item, "target"));
                    for (Document document : project.documents()) {
                        String file = project.value(document, document.root().at(key, name, "file"))
                                .text();
                        if (!file.isEmpty()) {
                            mounts.put(target, new Mount(Syntax.path(document.folder(), file), target, true));
                        }
                    }
                }));
        return List.copyOf(mounts.values());
    }

    /** Each as "published:target". Empty if there is a range among them. */
    Optional<Set<String>> ports() {
        Set<String> ports = new TreeSet<>();
        for (Entry item : items("ports")) {
            String[] parts = (":" + field(item).replaceFirst("/\\w+$", "")).split(":", -1);
            ports.add(
                    item.node().kind() == Yaml.Kind.MAPPING
                            ? field(item, "published") + ":" + field(item, "target")
                            : parts[parts.length - 2] + ":" + parts[parts.length - 1]);
        }
        return Optional.of(ports).filter(all -> all.stream().noneMatch(port -> port.contains("-")));
    }

    /** A digest of each key that a run never edits. */
    Map<String, String> others() {
        Map<String, String> digests = new TreeMap<>();
        layers.forEach(layer -> layer.service().fields().forEach((key, value) -> {
            if (!key.matches("environment|volumes|command|entrypoint|x-.*")) {
                digests.merge(key, Blob.of(Document.flow(value)).sha256(), String::concat);
            }
        }));
        return digests;
    }
}
