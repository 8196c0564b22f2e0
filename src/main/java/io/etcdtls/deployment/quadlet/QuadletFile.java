package io.etcdtls.deployment.quadlet;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.systemd.DropInFolders;
import io.etcdtls.deployment.systemd.UnitFile;
import io.etcdtls.host.HostFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * A .container file with its drop-ins.
 *
 * @param texts by path, in the order that they apply
 * @param dropIn where ours goes, if this Podman is known to read drop-ins
 */
record QuadletFile(String path, Map<String, String> texts, Optional<String> dropIn) {
    /** Highest precedence first. */
    static final List<String> FOLDERS =
            List.of("/run/containers/systemd", "/etc/containers/systemd", "/usr/share/containers/systemd");

    private static final int FIRST_WITH_DROP_INS = 5;
    private static final int MAX_DEPTH = 4;

    /** Every .container file. The generator looks into subfolders, and leaves "users" to rootless Podman. */
    static List<String> all(HostFiles files) {
        files.prefetch(FOLDERS);
        return FOLDERS.stream().flatMap(folder -> below(files, folder, 0)).toList();
    }

    private static Stream<String> below(HostFiles files, String folder, int depth) {
        return files.get(folder).children().stream()
                .flatMap(name -> name.endsWith(".container")
                        ? Stream.of(folder + "/" + name)
                        : name.contains(".") || name.equals("users") || depth == MAX_DEPTH
                                ? Stream.empty()
                                : below(files, folder + "/" + name, depth + 1));
    }

    static String unit(HostFiles files, String path) {
        return key(files, path, "[Container]", "ServiceName")
                        .orElse(HostFile.name(path).replaceFirst("\\.container$", ""))
                + ".service";
    }

    static Optional<String> key(HostFiles files, String path, String heading, String key) {
        return UnitFile.last(UnitFile.section(path, files.get(path).content().text(), heading), key)
                .map(SourceText::text);
    }

    /** The file that this unit is made from. */
    static Optional<QuadletFile> find(CommandTracer tracer, String unit) {
        HostFiles files = tracer.files();
        List<String> paths = all(files);
        files.prefetch(paths);
        return Stream.of(unit, UnitFile.template(unit))
                .flatMap(name -> paths.stream()
                        .filter(path ->
                                files.get(path).isFile() && unit(files, path).equals(name)))
                .findFirst()
                .map(path -> load(tracer, path));
    }

    private static QuadletFile load(CommandTracer tracer, String path) {
        HostFiles files = tracer.files();
        Optional<Boolean> readsDropIns = HostSpecifiers.answer(files, "podman", "--version")
                .flatMap(Version::find)
                .map(version -> version.major() >= FIRST_WITH_DROP_INS);
        String name = HostFile.name(path);
        SortedMap<String, String> dropIns = DropInFolders.dropIns(
                files,
                Stream.concat(FOLDERS.stream(), Stream.of(HostFile.parent(path)))
                        .distinct()
                        .toList(),
                List.of(name));
        Map<String, String> texts = new LinkedHashMap<>();
        texts.put(path, files.get(path).content().text());
        for (String dropIn : dropIns.values()) {
            if (readsDropIns.orElse(true)) {
                texts.put(dropIn, files.get(dropIn).content().text());
            } else {
                tracer.report(ConfigProblem.ignored(
                        dropIn,
                        "Podman reads a quadlet's drop-ins only from release 5.",
                        "Move these lines into " + path + "."));
            }
        }
        String ours = "/etc/containers/systemd/" + name + ".d/" + OwnFile.dropInName(List.copyOf(dropIns.keySet()));
        return new QuadletFile(path, texts, readsDropIns.orElse(false) ? Optional.of(ours) : Optional.empty());
    }

    List<UnitFile.Directive> section(String heading) {
        return texts.entrySet().stream()
                .flatMap(file -> UnitFile.section(file.getKey(), file.getValue(), heading).stream())
                .toList();
    }

    /** The values of a key under [Container]. */
    List<SourceText> values(String key) {
        return UnitFile.all(section("[Container]"), key);
    }

    Optional<SourceText> last(String key) {
        return values(key).stream().reduce((earlier, later) -> later);
    }

    /** The operator's lines for a key, as one text, whatever our drop-in makes of them. */
    Optional<SourceText> operators(String key) {
        List<UnitFile.Directive> theirs = section("[Container]").stream()
                .filter(line -> !OwnFile.isOurs(line.value().where()))
                .toList();
        return UnitFile.all(theirs, key).stream()
                .reduce((earlier, later) -> later.with(earlier.text() + " " + later.text()));
    }

    /** Files may hold secrets. */
    @Override
    public String toString() {
        return path;
    }
}
