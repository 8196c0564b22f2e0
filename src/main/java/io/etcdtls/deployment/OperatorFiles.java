package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A deployment as the operator's own files give it, without the drop-in and variables that we added.
 *
 * @param ours the files that would have to go
 */
public record OperatorFiles(Deployment present, Deployment alone, List<String> ours) {
    public static OperatorFiles of(Deployment present) {
        FileSnapshot files = present.files();
        List<String> ours = files.byPath().keySet().stream()
                .filter(path -> OwnFile.isOurs(path) && files.get(path).isFile())
                .sorted()
                .toList();
        return new OperatorFiles(present, ours.isEmpty() ? present : reread(present, files.without(ours)), ours);
    }

    private static Deployment reread(Deployment present, FileSnapshot files) {
        return present.reread(files::get, present.command());
    }

    /** What would be otherwise without our files, each as a setting and the reason. */
    public Map<String, String> shortOf(Settings wanted) {
        return shortOf(alone, wanted);
    }

    private Map<String, String> shortOf(Deployment theirs, Settings wanted) {
        Map<String, String> lacking = new TreeMap<>();
        for (String key : theirs.settings().differences(wanted)) {
            // A switch that is off is the same as none.
            if (!(wanted.value(key) + theirs.settings().value(key)).equals("false")) {
                lacking.put(key, theirs.settings().has(key) ? "give " + key + " another value" : "do not set " + key);
            }
        }
        wanted.tlsPaths().stream()
                .filter(path -> !theirs.hostPath(path).equals(present.hostPath(path)))
                .forEach(path -> lacking.put(HostFile.parent(path), "do not mount " + HostFile.parent(path)));
        theirs.problems().stream()
                .filter(problem -> problem.kind() != ConfigProblem.Kind.IGNORED
                        && !present.problems().contains(problem))
                .forEach(problem -> lacking.put(
                        problem.where(),
                        "would not start etcd: " + problem.message().replaceFirst("\\.$", "")));
        if (theirs.command().isEmpty()) {
            lacking.put("", "do not lead to etcd");
        }
        return lacking;
    }

    /** By path, those of the operator's files that would hold our settings, with the settings in them. */
    public Map<String, HostFile> withOurSettings() throws NotInControl {
        FileSnapshot files = present.files().without(ours);
        SettingsInPlace edit = new SettingsInPlace(alone, files, present);
        // Flags may only pass variables on, and are then best left as they are.
        for (boolean flags : List.of(false, true)) {
            Map<String, Blob> written = edit.written(flags);
            FileSnapshot edited = files.with(written);
            Deployment result = reread(present, edited);
            if (shortOf(result, present.settings()).isEmpty()) {
                Map<String, HostFile> exported = new TreeMap<>();
                Stream.concat(written.keySet().stream(), holders(result))
                        .filter(path -> edited.get(path).isFile())
                        .forEach(path -> exported.put(
                                path, files.get(path).holding(edited.get(path).content())));
                return exported;
            }
        }
        throw new NotInControl("its files are written in a way that our settings cannot be put into");
    }

    /** A file that was edited in place holds our settings already, and a container's definition holds the mount. */
    private static Stream<String> holders(Deployment deployment) {
        return Stream.concat(
                deployment.settings().all().entrySet().stream()
                        .filter(setting -> setting.getKey().matches(".*-urls|.*(cert|key|ca|crl)-file"))
                        .map(setting -> new SourceText("", setting.getValue().where()).file()),
                deployment.inContainer() ? deployment.definition().stream() : Stream.empty());
    }
}
