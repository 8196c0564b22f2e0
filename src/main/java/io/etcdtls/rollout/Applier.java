package io.etcdtls.rollout;

import io.etcdtls.cluster.Stop;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.journal.RunFormat;
import io.etcdtls.machine.Action;
import io.etcdtls.machine.Limits;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.MemberRuntime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes a member's files match one side of a step and restarts it, in one script that ends even if we do not. */
final class Applier {
    private static final Duration DEADLINE_WITH_DATA_COPY = Duration.ofMinutes(30);

    /**
     * One file of the step.
     *
     * @param written the path that the script writes, which is a stand-in's where the deployment has one
     */
    private record FileChange(String written, FileState from, FileState to) {
        List<String> arguments() {
            return List.of(written, to.content(), from.content(), to.mode(), to.owner());
        }

        boolean changesContent() {
            return !to.content().equals(from.content());
        }

        boolean removesFolder() {
            return to.content().isEmpty() && from.content().equals(FileState.FOLDER);
        }
    }

    private final HostStore store;
    private final LiveMember member;
    private final Run run;
    private final Action.Apply action;
    private final Step step;
    private final boolean quorum;

    Applier(HostStore store, Run run, Action.Apply action) {
        this.store = store;
        this.member = store.member();
        this.run = run;
        this.action = action;
        this.step = run.step(action.step());
        this.quorum = step.guard() != Step.Guard.NONE;
    }

    Output apply(Limits limits, Stop stop, HostViewer lastLook) throws IOException {
        List<FileChange> files = files();
        Script write = lastLook.noteLoaded().then(write(files, note(lastLook.baseline())));
        if (!quorum && action.restart()) {
            copyDataAside(write);
        }
        Activation activation = activation(files, limits, stop);
        Script script = MemberLog.position(member).then(member.deployment().apply(write, activation));
        if (action.restart()) {
            removeFoldersAgain(script, files);
            member.disconnect();
        }
        return member.host().run(script, quorum ? limits.member().plus(Host.SCRIPT_DEADLINE) : DEADLINE_WITH_DATA_COPY);
    }

    /** The step's files, in the order in which they are written. */
    private List<FileChange> files() {
        List<FileState> from = step.target(!action.forward()).files();
        List<FileState> to = step.target(action.forward()).files();
        List<FileChange> files = new ArrayList<>();
        for (int i : step.fileOrder(action.forward())) {
            String path = to.get(i).path();
            files.add(new FileChange(member.deployment().standIns().getOrDefault(path, path), from.get(i), to.get(i)));
        }
        return files;
    }

    /** Before a restart, the host's record notes which files and settings the present process started with. */
    private String note(Optional<Map<String, String>> baseline) {
        Optional<EtcdProcess> process = member.runtime().process();
        if (!action.restart() || process.isEmpty()) {
            return "";
        }
        return RunFormat.processLine(
                        process.get().identity(), step.target(!action.forward()).token())
                + baseline.map(settings -> "\n" + RunFormat.baselineLine(settings))
                        .orElse("");
    }

    private Script write(List<FileChange> files, String note) {
        boolean ownRoot =
                member.runtime().process().filter(EtcdProcess::ownRoot).isPresent();
        // With no restart, the script has to know how far a symbolic link may reach.
        String linkReach = ownRoot ? "folder" : "host";
        return new Script()
                .then(Script.resource(
                        Applier.class,
                        "apply.sh",
                        store.folder(),
                        store.record(run),
                        note,
                        step.restart() ? "" : linkReach,
                        files.stream()
                                .flatMap(file -> file.arguments().stream())
                                .toList()))
                .add("[ $? = 0 ] || exit 1");
    }

    private Activation activation(List<FileChange> files, Limits limits, Stop stop) {
        return new Activation(
                files.stream()
                        .filter(FileChange::changesContent)
                        .map(file -> file.to().path())
                        .toList(),
                action.restart(),
                quorum,
                store.folder(),
                limits.member(),
                member.runtime().process(),
                // Without quorum no lease is renewed anyway, and the data folder has only just been copied.
                stop == Stop.KILL && !quorum ? Stop.GRACEFUL : stop);
    }

    /** Until the restart has ended it, a container that keeps failing makes the source of its mount anew. */
    private static void removeFoldersAgain(Script script, List<FileChange> files) {
        List<String> folders = files.stream()
                .filter(FileChange::removesFolder)
                .map(FileChange::written)
                .toList();
        if (!folders.isEmpty()) {
            script.add("status=$?; rmdir -- {} 2>/dev/null; exit $status", folders);
        }
    }

    /** Without quorum there is no snapshot to take, and nothing is being written either. */
    private void copyDataAside(Script script) {
        MemberRuntime runtime = member.runtime();
        UnaryOperator<String> onHost = path -> runtime.process()
                .map(process -> process.hostPath(path))
                .orElseGet(() -> member.deployment().hostPath(path));
        List<String> folders = Stream.of(
                        runtime.settings().dataFolder(), runtime.settings().value("wal-dir"))
                .filter(path -> !path.isEmpty())
                .map(onHost)
                .toList();
        script.add("copy={}/data-$(date -u +%Y%m%dT%H%M%SZ); mkdir -p \"$copy\"", store.folder());
        // The folder may be a link, which uutils' cp -H does not follow.
        script.add(
                "for data in {}; do [ ! -d \"$data\" ] || cp -a \"$(readlink -f \"$data\")\" \"$copy/$(basename \"$data\")\" || { rm -rf \"$copy\"; exit 1; }; done",
                folders);
    }
}
