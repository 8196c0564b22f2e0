package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Certificate;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The CAs that one etcd process read when it started. It never reads them again, and nothing on the host shows them once
 * the files have changed, so a run notes them in the member's state folder.
 *
 * @param process as {@link EtcdProcess#identity} gives it
 * @param fingerprints for each port that has a CA file
 */
public record LoadedCas(String process, Map<Side, Set<String>> fingerprints) {
    public static final LoadedCas UNKNOWN = new LoadedCas("", Map.of());

    private static final String VERSION = "1";
    private static final String FILE = "/loaded-cas";

    /** What the files show. They show it only while none of them is newer than the process. */
    public static LoadedCas of(MemberRuntime runtime, HostFiles files) {
        if (runtime.process().isEmpty()) {
            return UNKNOWN;
        }
        EtcdProcess process = runtime.process().get();
        Map<Side, Set<String>> fingerprints = new EnumMap<>(Side.class);
        for (Side side : Side.values()) {
            if (writtenSinceStart(runtime, side, files)) {
                return UNKNOWN;
            }
            if (!runtime.credentials(side).authorities().isEmpty()) {
                fingerprints.put(side, inFile(runtime, side));
            }
        }
        return new LoadedCas(process.identity(), fingerprints);
    }

    public static boolean writtenSinceStart(MemberRuntime runtime, Side side, HostFiles files) {
        return runtime.process()
                .flatMap(process -> runtime.credentials(side)
                        .trust()
                        .filter(file -> process.predates(files.get(process.hostPath(file.where())))))
                .isPresent();
    }

    /** Whether a port's file now holds other CAs, in whatever order. Empty if this note does not tell. */
    public Optional<Boolean> differFromFile(MemberRuntime runtime, Side side) {
        boolean tells = runtime.process().map(EtcdProcess::identity).equals(Optional.of(process))
                && fingerprints.containsKey(side)
                && !runtime.credentials(side).authorities().isEmpty();
        return tells ? Optional.of(!inFile(runtime, side).equals(fingerprints.get(side))) : Optional.empty();
    }

    private static Set<String> inFile(MemberRuntime runtime, Side side) {
        return runtime.credentials(side).authorities().stream()
                .map(Certificate::fingerprint)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The first note on a process stays, since a file that is moved into place keeps its old date. No run depends on it. */
    public Script save(String folder) {
        String path = folder + FILE;
        return fingerprints.isEmpty()
                ? Script.of(":")
                : Script.of(
                        "{ grep -qxF {} {} || { printf %s {} >{} && mv -f {} {}; }; } 2>/dev/null || :",
                        "process " + process, path, text(), path + ".new", path + ".new", path);
    }

    /** Prints the row that {@link #read} takes. */
    static Script script(String folder) {
        return Script.of("echo \"loaded-cas $(base64 -w0 {} 2>/dev/null)\"", folder + FILE);
    }

    static LoadedCas read(Output output) {
        return parse(Output.decode(output.value("loaded-cas").orElse("")));
    }

    String text() {
        return "version " + VERSION + "\nprocess " + process + "\n"
                + fingerprints.entrySet().stream()
                        .map(port -> port.getKey().label() + " " + String.join(" ", port.getValue()) + "\n")
                        .collect(Collectors.joining());
    }

    /** A note of a later release counts as none, which leaves the audit with the files' dates. */
    static LoadedCas parse(String text) {
        Output note = new Output(0, text, "");
        if (!note.value("version").equals(Optional.of(VERSION))) {
            return UNKNOWN;
        }
        Map<Side, Set<String>> fingerprints = new EnumMap<>(Side.class);
        for (Side side : Side.values()) {
            for (List<String> row : note.rows(side.label())) {
                fingerprints.put(side, new TreeSet<>(row));
            }
        }
        return new LoadedCas(note.value("process").orElse(""), fingerprints);
    }
}
