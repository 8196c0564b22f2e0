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
import io.etcdtls.planner.MemberState;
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

    private Applier() {}

    static Output apply(
            HostStore store,
            Run run,
            Action.Apply apply,
            Limits limits,
            Stop stop,
            Optional<Map<String, String>> baseline)
            throws IOException {
        Step step = run.step(apply.step());
        LiveMember member = store.member();
        MemberState target = step.target(apply.forward());
        MemberState other = step.target(!apply.forward());
        List<List<String>> files = new ArrayList<>();
        List<String> changed = new ArrayList<>();
        List<String> removedFolders = new ArrayList<>();
        for (int i : step.fileOrder(apply.forward())) {
            FileState file = target.files().get(i);
            String written = member.deployment().standIns().getOrDefault(file.path(), file.path());
            files.add(List.of(written, file.content(), other.files().get(i).content(), file.mode(), file.owner()));
            if (!file.content().equals(other.files().get(i).content())) {
                changed.add(file.path());
            }
            if (file.content().isEmpty() && other.files().get(i).content().equals(FileState.FOLDER)) {
                removedFolders.add(written);
            }
        }

        String note = member.runtime()
                .process()
                .filter(process -> apply.restart())
                .map(process -> RunFormat.processLine(process.identity(), other.token())
                        + baseline.map(settings -> "\n" + RunFormat.baselineLine(settings))
                                .orElse(""))
                .orElse("");

        Script write = new Script()
                .then(Script.resource(
                        Applier.class,
                        "apply.sh",
                        store.folder(),
                        store.record(run),
                        note,
                        step.restart()
                                ? ""
                                : member.runtime()
                                                .process()
                                                .filter(EtcdProcess::ownRoot)
                                                .isPresent()
                                        ? "folder"
                                        : "host",
                        files.stream().flatMap(List::stream).toList()))
                .add("[ $? = 0 ] || exit 1");
        if (step.guard() == Step.Guard.NONE && apply.restart()) {
            copyDataAside(write, store);
        }
        Activation activation = new Activation(
                changed,
                apply.restart(),
                step.guard() != Step.Guard.NONE,
                store.folder(),
                limits.member(),
                member.runtime().process(),
                // Without quorum no lease is renewed anyway, and the data folder has only just been copied.
                stop == Stop.KILL && step.guard() == Step.Guard.NONE ? Stop.GRACEFUL : stop);
        Script script = MemberLog.position(member).then(member.deployment().apply(write, activation));
        if (apply.restart() && !removedFolders.isEmpty()) {
            // Until the restart has ended it, a container that keeps failing makes the source of its mount anew.
            script.add("status=$?; rmdir -- {} 2>/dev/null; exit $status", removedFolders);
        }
        if (apply.restart()) {
            member.disconnect();
        }
        return member.host()
                .run(
                        script,
                        step.guard() == Step.Guard.NONE
                                ? Duration.ofMinutes(30)
                                : limits.member().plus(Host.SCRIPT_DEADLINE));
    }

    /** Without quorum there is no snapshot to take, and nothing is being written either. */
    private static void copyDataAside(Script script, HostStore store) {
        MemberRuntime runtime = store.member().runtime();
        UnaryOperator<String> onHost = path -> runtime.process()
                .map(process -> process.hostPath(path))
                .orElseGet(() -> store.member().deployment().hostPath(path));
        List<String> folders = Stream.of(
                        runtime.settings().dataFolder(), runtime.settings().value("wal-dir"))
                .filter(path -> !path.isEmpty())
                .map(onHost)
                .toList();
        script.add("copy={}/data-$(date -u +%Y%m%dT%H%M%SZ); mkdir -p \"$copy\"", store.folder());
        script.add(
                "for data in {}; do [ ! -d \"$data\" ] || cp -aH \"$data\" \"$copy\" || { rm -rf \"$copy\"; exit 1; }; done",
                folders);
    }
}
