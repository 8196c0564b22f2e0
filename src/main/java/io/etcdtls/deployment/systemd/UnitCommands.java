package io.etcdtls.deployment.systemd;

import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a service runs, for a kind whose command depends on the folder that it runs in.
 *
 * @param starts the words of each ExecStart, with variables put in
 * @param hooks the lines that run before a start and at a stop
 */
public record UnitCommands(
        String unit, String folder, Map<String, SourceText> variables, List<List<String>> starts, List<String> hooks) {
    /** The operator's own services whose unit file has this word, and those named like etcd. */
    public static List<UnitCommands> mentioning(String word, HostFiles files) {
        String own = "/etc/systemd/system";
        List<String> folders = List.of(own, own + "/multi-user.target.wants", own + "/default.target.wants");
        files.prefetch(folders);
        List<String> units = folders.stream()
                .flatMap(folder -> files.get(folder).children().stream())
                .map(name -> name.replaceFirst("\\.d$", ""))
                .filter(name -> name.endsWith(".service") && !name.endsWith("@.service"))
                .distinct()
                .toList();
        UnaryOperator<String> file = unit -> own + "/" + unit.replaceFirst("@.*", "@.service");
        files.prefetch(units.stream().map(file).toList());
        return units.stream()
                .filter(unit -> unit.contains("etcd")
                        || files.get(file.apply(unit)).content().text().contains(word))
                .flatMap(unit -> read(unit, files).stream())
                .toList();
    }

    private static Optional<UnitCommands> read(String name, HostFiles files) {
        return UnitFile.load(files, name, problem -> {}).map(unit -> {
            UnitVariables variables = new UnitVariables(unit, files, problem -> {});
            return new UnitCommands(
                    name,
                    unit.workingFolder(),
                    Map.copyOf(variables.values()),
                    unit.all("ExecStart").stream()
                            .map(line -> words(line, variables))
                            .toList(),
                    Stream.of("ExecStartPre", "ExecStop", "ExecStopPost")
                            .<SourceText>flatMap(key -> unit.all(key).stream())
                            .map(SourceText::text)
                            .toList());
        });
    }

    private static List<String> words(SourceText line, UnitVariables variables) {
        try {
            return variables.command(line).stream().map(SourceText::text).toList();
        } catch (IllegalArgumentException e) {
            // systemd runs nothing for such a line either.
            return List.of();
        }
    }

    /** Variables may hold secrets. */
    @Override
    public String toString() {
        return unit;
    }
}
