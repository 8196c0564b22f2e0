package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import io.etcdtls.journal.HostRecordFormat;
import io.etcdtls.machine.ForeignEdit;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.OwnEdits;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.HostAddresses;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.LoadedCas;
import io.etcdtls.survey.NextStart;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks at one member's host as a run needs to see it, in one round trip. */
final class HostViewer {
    private final HostStore store;
    private final LiveMember member;
    private volatile Optional<Map<String, String>> baseline = Optional.empty();
    private volatile LoadedCas loaded = LoadedCas.UNKNOWN;
    private volatile Script keepConfig = Script.of(":");

    HostViewer(HostStore store) {
        this.store = store;
        this.member = store.member();
    }

    HostStore store() {
        return store;
    }

    /** A digest of each setting, as of the last look before a restart. */
    Optional<Map<String, String>> baseline() {
        return baseline;
    }

    /** Notes on the host what the process of the last look had loaded, since it may outlive those files. */
    Script noteLoaded() {
        return loaded.save(store.folder()).then(keepConfig);
    }

    /** With a state to restart into, it also works out what that restart would apply. */
    HostView view(Run run, Step step, Optional<MemberState> restartInto) {
        List<String> paths = step.after().files().stream().map(FileState::path).toList();
        try {
            LiveMember.Look look =
                    look(run, paths, step.uncoversOperatorFiles() ? Optional.of(step.after()) : restartInto);
            Optional<EtcdProcess> process = look.runtime().process();
            loaded = LoadedCas.of(look.runtime(), look.files());
            keepConfig = process.map(
                            running -> running.keepConfig(look.runtime().settings(), look.files()))
                    .orElseGet(() -> Script.of(":"));
            Map<String, String> settings = new HashMap<>();
            step.after()
                    .settings()
                    .keySet()
                    .forEach(key -> settings.put(key, look.runtime().settings().value(key)));
            Optional<RestartPreview> preview = restartInto.map(state -> preview(run, state, look));
            preview.ifPresent(found -> baseline = Optional.of(found.baseline()));
            List<ForeignEdit> edits =
                    new ArrayList<>(preview.map(RestartPreview::foreignEdits).orElse(List.of()));
            Optional<OwnEdits> audited = restartInto.flatMap(MemberState::ownEdits);
            if (audited.isPresent()) {
                NextStart.newRelease(member)
                        .map(Version::label)
                        .filter(release -> !release.equals(audited.get().release()))
                        .ifPresent(release ->
                                edits.add(new ForeignEdit("the binary after the audit", "now etcd " + release)));
            }
            return new HostView(
                    "",
                    paths.stream()
                            .collect(Collectors.toMap(
                                    path -> path,
                                    path -> FileState.of(path, look.files().get(path)))),
                    process.isPresent(),
                    process.isEmpty() && member.deployment().startFailed(member.host()::run),
                    settings,
                    process.flatMap(running -> HostRecordFormat.startedWith(
                            running.identity(),
                            notes(look),
                            look.output().value("link").orElse(""))),
                    step.uncoversOperatorFiles() ? hiddenByOurFiles(look) : edits,
                    process.map(running -> unseen(running, look, paths)).orElse(List.of()),
                    HostAddresses.parse(look.output()));
        } catch (IOException | UncheckedIOException e) {
            return HostView.unseen(Failure.reason(e));
        }
    }

    /** What the operator's files, as they are at this moment, would give otherwise than they do with ours. */
    private List<ForeignEdit> hiddenByOurFiles(LiveMember.Look look) {
        Deployment now =
                member.deployment().reread(look.files(), member.deployment().command());
        OperatorFiles theirs = OperatorFiles.of(now);
        return theirs.shortOf(now.settings()).keySet().stream()
                .map(key -> new ForeignEdit(
                        key.isEmpty() ? "the command that starts etcd" : key,
                        theirs.alone().settings().where(key, "missing")))
                .toList();
    }

    private List<String> unseen(EtcdProcess process, LiveMember.Look look, List<String> written) {
        List<String> unseen = new ArrayList<>();
        for (String path : process.ownRoot() ? look.runtime().settings().tlsPaths() : List.<String>of()) {
            // A mount that this run has added shows a folder at its own path, and the survey knows the others.
            Stream.of(member.deployment().hostPath(path), path)
                    .filter(written::contains)
                    .findFirst()
                    .filter(source -> !look.files()
                            .get(source)
                            .content()
                            .equals(look.files().get(process.hostPath(path)).content()))
                    .ifPresent(unseen::add);
        }
        return unseen;
    }

    RestartPreview preview(Run run, MemberState state) {
        try {
            return preview(run, state, look(run, List.of(), Optional.of(state)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Both sides of this member's steps, by digest. */
    Map<String, Blob> contents(Run run) {
        List<String> digests = store.digests(run);
        try {
            HostFiles files = member.look(digests.stream().map(store::object).toList(), Script.of(":"))
                    .files();
            return digests.stream()
                    .collect(Collectors.toMap(
                            digest -> digest,
                            digest -> files.get(store.object(digest)).content()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private RestartPreview preview(Run run, MemberState state, LiveMember.Look look) {
        FilesAtState files = new FilesAtState(
                look.files(), run, member.name(), state, digest -> look.files().get(store.object(digest)));
        return RestartPreview.of(
                member.deployment(), look.runtime().process(), files, HostRecordFormat.baseline(notes(look)));
    }

    private LiveMember.Look look(Run run, List<String> paths, Optional<MemberState> previewed) throws IOException {
        List<String> wanted = new ArrayList<>(paths);
        previewed.ifPresent(state -> {
            wanted.addAll(member.deployment().paths());
            state.files().stream()
                    .filter(FileState::holdsFile)
                    .forEach(file -> wanted.addAll(List.of(file.path(), store.object(file.content()))));
        });
        Map<String, String> standIns = member.deployment().standIns();
        standIns.forEach((path, standIn) -> wanted.addAll(List.of(path, standIn)));
        LiveMember.Look look = member.look(
                wanted,
                Script.of(
                                "echo \"notes $(tail -n +2 {} 2>/dev/null | base64 -w0)\"; echo \"link $(readlink {})\"",
                                store.record(run),
                                store.folder() + "/started-with")
                        .then(
                                run.steps().stream()
                                                .allMatch(step -> step.before()
                                                        .peerHostsBeyond(step.after())
                                                        .isEmpty())
                                        ? Script.of(":")
                                        : HostAddresses.script()));
        if (look.files() instanceof RemoteFiles files) {
            files.fallBackOn(standIns);
        }
        return look;
    }

    private static String notes(LiveMember.Look look) {
        return Output.decode(look.output().value("notes").orElse(""));
    }
}
