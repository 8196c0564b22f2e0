package io.etcdtls.deployment.container;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.deployment.CommandText;
import io.etcdtls.deployment.ContainerRun;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SettingsChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Changes a {@code docker run} in a unit or its wrapper. The command gains an environment file of ours and a mount, and
 * loses the flags and -e that would beat that file. Nothing else in it may change.
 */
final class RunEdit implements ContainerSource {
    private static final Pattern WORD = Pattern.compile("(?<=\\s)[\"']?[^\\s\\\\]");

    /** Not "*.env", which only root may read: the unit's own user runs the client, and the file holds no secret. */
    private static String variablesFile(String folder) {
        return folder + "/etcdtls.vars";
    }

    @Override
    public List<String> editedFiles(ContainerInUnit member, String folder) {
        List<String> files = new ArrayList<>(member.service().editedFiles(folder));
        files.add(variablesFile(folder));
        if (!member.run().inUnit()) {
            files.addAll(List.of(member.run().engine().file(), WrapperScript.copyIn(folder)));
        }
        return files;
    }

    @Override
    public List<Map<String, Blob>> edits(ContainerInUnit member, SettingsChange change) throws NotInControl {
        Map<String, Blob> variables = new LinkedHashMap<>();
        List<String> added = new ArrayList<>();
        if (!change.settings().isEmpty()) {
            String path = variablesFile(change.folder());
            variables.put(path, variables(member.run(), path, change));
            if (member.run().options().stream()
                    .noneMatch(option -> option.text().equals("--env-file=" + path))) {
                added.add("--env-file=" + ContainerInUnit.plain(path));
            }
        }
        member.volumes(change).forEach(volume -> added.add("--volume=" + volume));

        String command;
        Function<String, Map<String, Blob>> write;
        if (member.run().inUnit()) {
            List<String> starts = member.service().starts();
            command = CommandText.UNIT.withoutSettings(
                    starts.get(starts.size() - 1), change.settings().keySet());
            write = edited -> member.service().editStart(change, start -> edited);
            if (starts.size() > 1) {
                throw new NotInControl(
                        member.label() + " has several ExecStart lines", "Move all but etcd's to ExecStartPre.");
            }
        } else {
            WrapperScript script = WrapperScript.of(member, change);
            command = script.command();
            write = script::with;
        }
        for (String edited : placements(command, added, member.run())) {
            Map<String, Blob> way = new LinkedHashMap<>(variables);
            way.putAll(write.apply(edited));
            if (onlyAdds(member, way, added)) {
                return List.of(way);
            }
        }
        throw new NotInControl("the " + member.run() + " at "
                + member.run().engine().where() + " is written in a way that cannot be edited");
    }

    private static Blob variables(ContainerRun run, String path, SettingsChange change) {
        Map<String, String> values = new TreeMap<>();
        run.variables().stream()
                .filter(line -> line.value().file().equals(path))
                .forEach(line -> values.put(line.name(), line.value().text()));
        change.settings().forEach((key, value) -> values.put(Settings.variable(key), value));
        StringBuilder text = new StringBuilder(OwnFile.HEADER);
        // No quotes: the engine would keep them.
        values.forEach(
                (name, value) -> text.append(name).append('=').append(value).append('\n'));
        return Blob.of(text + OwnFile.maskMarks(run.variables().stream(), values.keySet()));
    }

    /**
     * The options belong just before the image, since the last file wins. Variables hide which word that is, so each
     * that may be it is tried, from the right. Where one variable holds options and image, they go right after "run".
     */
    private static List<String> placements(String command, List<String> added, ContainerRun run) {
        if (added.isEmpty()) {
            return List.of(command);
        }
        String image = run.image().name().text();
        return WORD.matcher(command)
                .results()
                .filter(word -> {
                    char first = command.charAt(word.end() - 1);
                    return first == '$'
                            || first == '%'
                            || image.indexOf(first) == 0
                            || command.startsWith("run ", word.start() - 4);
                })
                .map(MatchResult::start)
                .sorted(Comparator.reverseOrder())
                .map(at -> command.substring(0, at) + String.join(" ", added) + " " + command.substring(at))
                .toList();
    }

    /** The editor proves etcd's settings. This proves the rest of the command. */
    private static boolean onlyAdds(ContainerInUnit member, Map<String, Blob> way, List<String> added) {
        FileSnapshot files = member.configuration().files().with(way);
        return member.reread(files::get, member.command()) instanceof ContainerInUnit after
                && after.run()
                        .image()
                        .name()
                        .text()
                        .equals(member.run().image().name().text())
                && options(after.run(), List.of()).equals(options(member.run(), added));
    }

    private static List<String> options(ContainerRun run, List<String> more) {
        return Stream.concat(run.options().stream().map(ContainerRun.Option::text), more.stream())
                .filter(option -> !option.startsWith("--env=ETCD_"))
                .sorted()
                .toList();
    }
}
