package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Where systemd looks for a unit's drop-ins. */
public final class DropInFolders {
    private DropInFolders() {}

    /** The drop-ins by name, which is the order that they apply in. Of two with one name only the first found counts. */
    public static SortedMap<String, String> dropIns(HostFiles files, List<String> folders, List<String> names) {
        List<String> places = places(folders, names);
        files.prefetch(places);
        SortedMap<String, String> dropIns = new TreeMap<>();
        for (String path : places) {
            for (String child : files.get(path).children()) {
                if (child.endsWith(".conf") && !child.startsWith(".")) {
                    dropIns.putIfAbsent(child, path + "/" + child);
                }
            }
        }
        return dropIns;
    }

    /** Those of the unit's own name, then of its aliases, and last those for every unit of its type. */
    static List<String> places(List<String> folders, List<String> names) {
        String type = names.get(0).substring(names.get(0).lastIndexOf('.') + 1);
        Set<String> places = new LinkedHashSet<>();
        for (String name : names) {
            for (String folder : folders) {
                forName(name, type).forEach(place -> places.add(folder + "/" + place));
            }
        }
        folders.forEach(folder -> places.add(folder + "/" + type + ".d"));
        return List.copyOf(places);
    }

    private static List<String> forName(String name, String type) {
        List<String> places = new ArrayList<>(List.of(name + ".d", UnitFile.template(name) + ".d"));
        for (int dash = name.split("@", -1)[0].lastIndexOf('-'); dash > 0; dash = name.lastIndexOf('-', dash - 1)) {
            places.add(name.substring(0, dash + 1) + "." + type + ".d");
        }
        return places;
    }

    /** The unit's name and its aliases. An alias is a link to its file, and matters only if it has drop-ins. */
    static List<String> names(HostFiles files, String unit) {

        String instance = unit.contains("@") ? unit.substring(unit.indexOf('@')) : "@.service";
        Map<String, String> links = new TreeMap<>();
        UnitFile.FOLDERS.stream()
                .flatMap(folder -> files.get(folder).children().stream())
                .filter(child -> child.endsWith(".service.d") && child.contains("@") == unit.contains("@"))
                .map(child -> child.substring(0, child.length() - ".d".length()).replace("@.service", instance))
                .filter(name -> !name.equals(unit) && (!name.contains("@") || name.endsWith(instance)))
                .forEach(name -> Stream.of(name, UnitFile.template(name))
                        .flatMap(file -> UnitFile.FOLDERS.stream()
                                .filter(folder -> files.get(folder).children().contains(file))
                                .map(folder -> folder + "/" + file))
                        .findFirst()
                        .ifPresent(path -> links.put(name, path)));
        files.prefetch(links.values());
        Set<String> targets = new HashSet<>(List.of(unit, UnitFile.template(unit)));
        links.values()
                .removeIf(
                        path -> !targets.contains(HostFile.name(files.get(path).realPath())));
        return Stream.concat(Stream.of(unit), links.keySet().stream()).toList();
    }
}
