package io.etcdtls.deployment.systemd;

import io.etcdtls.deployment.SourceText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a unit's view of the files differs from the host's.
 *
 * @param covers places where etcd does not see what the host has
 * @param binds path inside to path on the host
 * @param credentials the path of each copy that systemd makes at the start, to the file that it copies
 * @param removed the host's folders that the unit deletes between two runs
 */
record Sandbox(List<Cover> covers, Map<String, String> binds, Map<String, String> credentials, List<Cover> removed) {
    static final Sandbox NONE = new Sandbox(List.of(), Map.of(), Map.of(), List.of());

    /** @param sealed whether it stays hidden even where something is bound below it */
    record Cover(String path, boolean sealed, SourceText directive) {}

    static String credentialsFolder(String unit) {
        return "/run/credentials/" + unit;
    }

    static Sandbox of(UnitFile unit) {
        List<Cover> covers = new ArrayList<>();
        for (String key : List.of("InaccessiblePaths", "InaccessibleDirectories", "TemporaryFileSystem")) {
            boolean sealed = !key.equals("TemporaryFileSystem");
            words(unit, key)
                    .forEach(word -> covers.add(new Cover(
                            tidy(sealed ? word.text() : word.text().split(":", -1)[0]),
                            sealed,
                            word.with(key + "=" + word.text()))));
        }
        unit.directive("ProtectHome")
                .filter(line -> line.text().matches("ProtectHome=(" + UnitFile.YES + "|tmpfs)"))
                .ifPresent(line -> Stream.of("/home", "/root", "/run/user")
                        .forEach(path -> covers.add(new Cover(path, !line.text().endsWith("tmpfs"), line))));
        unit.directive("PrivateTmp")
                .filter(line -> line.text().matches("PrivateTmp=(" + UnitFile.YES + "|disconnected)"))
                .or(() -> unit.directive("DynamicUser")
                        .filter(line -> line.text().matches("DynamicUser=" + UnitFile.YES)))
                .ifPresent(line ->
                        Stream.of("/tmp", "/var/tmp").forEach(path -> covers.add(new Cover(path, false, line))));
        Map<String, String> binds = new HashMap<>();
        for (String key : List.of("BindPaths", "BindReadOnlyPaths")) {
            words(unit, key).forEach(word -> {
                String[] parts = word.text().split(":", -1);
                String source = tidy(parts[0]);
                String inside = parts.length > 1 ? tidy(parts[1]) : source;
                binds.put(inside, source);
                if (!inside.equals(source)) {
                    covers.add(new Cover(inside, false, word.with(key + "=" + word.text())));
                }
            });
        }
        Map<String, String> credentials = new HashMap<>();
        for (SourceText line : unit.all("LoadCredential")) {
            String[] parts = unit.specify(line.text()).split(":", 2);
            if (parts.length == 2 && parts[1].startsWith("/")) {
                credentials.put(credentialsFolder(unit.name()) + "/" + parts[0], parts[1]);
            }
        }
        return new Sandbox(List.copyOf(covers), Map.copyOf(binds), Map.copyOf(credentials), removed(unit));
    }

    private static List<Cover> removed(UnitFile unit) {
        List<Cover> removed = new ArrayList<>();
        // With the value "restart" the folder still goes when a start fails, which is when an undo needs it.
        if (!unit.last("RuntimeDirectoryPreserve").orElse("").matches(UnitFile.YES)) {
            allWords(unit, "RuntimeDirectory")
                    .forEach(word -> Stream.of(word.text().split(":", -1))
                            .filter(name -> !name.isEmpty())
                            .forEach(name -> Stream.of("/run/", "/var/run/")
                                    .forEach(run -> removed.add(new Cover(
                                            tidy(run + name), false, word.with("RuntimeDirectory=" + word.text()))))));
        }
        for (String key : List.of("ExecStartPre", "ExecStop", "ExecStopPost")) {
            unit.all(key).stream()
                    .filter(line -> line.text().matches("[-+!]*(\\S*/)?rm( \\S+)* (-[a-zA-Z]*[rR]|--recursive).*"))
                    .forEach(line -> Stream.of(unit.specify(line.text()).split("[\\s\"']+"))
                            .skip(1)
                            .filter(word -> word.startsWith("/"))
                            .forEach(word -> removed.add(new Cover(tidy(word), false, line.with(key + "=rm")))));
        }
        return List.copyOf(removed);
    }

    /** The directive by which what etcd writes at this path does not outlast a restart. */
    Optional<SourceText> discards(String path) {
        Optional<String> bound = binds.keySet().stream()
                .filter(inside -> within(path, inside))
                .max(Comparator.comparingInt(String::length));
        return covers.stream()
                .filter(cover -> !cover.sealed()
                        && within(path, cover.path())
                        && bound.filter(inside -> within(inside, cover.path())).isEmpty())
                .map(Cover::directive)
                .findFirst()
                .or(() -> removes(bound.map(inside -> binds.get(inside) + path.substring(inside.length()))
                        .orElse(path)));
    }

    /** The directive that deletes this path of the host's. */
    Optional<SourceText> removes(String path) {
        return removed.stream()
                .filter(cover -> within(path, cover.path()))
                .map(Cover::directive)
                .findFirst();
    }

    /** The directive that keeps etcd from the host's file at this path. */
    Optional<SourceText> hides(String path) {
        return covers.stream()
                .filter(cover -> within(path, cover.path()) && (cover.sealed() || !boundBack(path, cover)))
                .map(Cover::directive)
                .findFirst();
    }

    private boolean boundBack(String path, Cover cover) {
        return binds.entrySet().stream()
                .anyMatch(bind -> bind.getKey().equals(bind.getValue())
                        && within(path, bind.getKey())
                        && within(bind.getKey(), cover.path()));
    }

    private static boolean within(String path, String folder) {
        return (tidy(path) + "/").startsWith(folder + "/");
    }

    private static String tidy(String path) {
        return path.replaceFirst("^[-+]+", "").replaceAll("/+", "/").replaceFirst("/$", "");
    }

    private static Stream<SourceText> words(UnitFile unit, String key) {
        return allWords(unit, key).filter(word -> word.text().matches("[-+]*/.*"));
    }

    private static Stream<SourceText> allWords(UnitFile unit, String key) {
        return unit.all(key).stream().flatMap(line -> {
            try {
                return UnitSyntax.split(line.text()).stream().map(word -> line.with(unit.specify(word)));
            } catch (IllegalArgumentException e) {
                // systemd drops such a line too.
                return Stream.empty();
            }
        });
    }
}
