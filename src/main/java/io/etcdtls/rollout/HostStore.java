package io.etcdtls.rollout;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.journal.HostRecord;
import io.etcdtls.journal.HostRecordFormat;
import io.etcdtls.journal.RunFormat;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.FileState;
import io.etcdtls.survey.LiveMember;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A member's folder under /var/lib/etcdtls: every original and new file by digest, and a record of each run. */
public record HostStore(LiveMember member, String folder) {

    public static HostStore of(LiveMember member, String stateFolder) {
        return new HostStore(member, member.folderIn(stateFolder));
    }

    /** Puts the undo of every step on the host before any step runs. */
    void stage(RunStart start, Map<String, Blob> contents) {
        Run run = start.run();
        Script script = Script.of("set -e; mkdir -p {} {}; cd {}", folder + "/objects", folder + "/runs", folder);
        List<String> digests = digests(run);
        // An original from an earlier run is never cut short.
        digests.forEach(digest ->
                script.add("read -r line; printf %s \"$line\" | base64 -d >{}", "objects/" + digest + ".new"));
        if (!digests.isEmpty()) {
            script.add(
                    "printf '%s\\n' {} | sha256sum -c >/dev/null",
                    digests.stream()
                            .map(digest -> digest + "  objects/" + digest + ".new")
                            .toList());
        }
        digests.forEach(digest -> script.add("mv -f {} {}", "objects/" + digest + ".new", "objects/" + digest));
        // Without -d, uutils' sync flushes every file system. GNU's has no -d before 8.24.
        script.add(
                "printf %s {} >runs/new; set -- runs/new {}; sync -d -- \"$@\" 2>/dev/null || sync -- \"$@\" || :; mv -f runs/new {}",
                RunFormat.line(start.forHosts()) + "\n"
                        + RunFormat.baselineLine(RestartPreview.baseline(member.deployment())),
                digests.stream().map(digest -> "objects/" + digest).toList(),
                record(run));
        try {
            member.host()
                    .runWithSecrets(
                            script,
                            digests.stream()
                                    .map(digest ->
                                            requireNonNull(contents.get(digest)).base64())
                                    .toList(),
                            Host.SCRIPT_DEADLINE)
                    .checked();
        } catch (IOException e) {
            throw Failure.refused(
                    member.name() + ":" + folder,
                    "The originals cannot be saved on this host: " + Failure.reason(e) + ".",
                    "Make room there, or set state-folder in the plan.");
        }
    }

    /** A record that was undone is renamed, so that it is no longer read. A rename works on a full disk too. */
    void note(Run run, Event event, Script noteLoaded) {
        String stem = folder + "/runs/" + run.id();
        try {
            member.host()
                    .run(noteLoaded.then(
                            event.equals(Event.of(Event.Type.ENDED, Ending.ROLLED_BACK.name()))
                                    ? Script.of(
                                            "mv -f {} {}; rm -f {}", record(run), stem + ".undone", stem + ".finished")
                                    : append(run, RunFormat.line(run.id(), event))));
        } catch (IOException e) {
            member.disconnect();
        }
    }

    /** The line break comes first, so that a note that a full disk tore cannot spoil the next. */
    Script append(Run run, String line) {
        return Script.of("[ -f {} ] && printf '\\n%s' {} >>{}", record(run), line, record(run));
    }

    RunHosts.Records records() {
        try {
            Output output = member.host()
                    .run(Script.of(
                            "for run in {}/runs/*.json; do [ ! -f \"$run\" ] || echo \"run $([ -e \"${run%.json}.finished\" ] && echo yes) $(base64 -w0 <\"$run\")\"; done; for run in {}/runs/*.undone; do [ ! -f \"$run\" ] || echo \"undone ${run##*/}\"; done",
                            folder, folder));
            List<HostRecord> records = new ArrayList<>();
            for (List<String> row : output.rows("run")) {
                records.add(HostRecordFormat.read(
                        Output.decode(row.get(1)), row.get(0).equals("yes"), member.name() + ":" + folder));
            }
            return new RunHosts.Records(
                    records,
                    output.rows("undone").stream()
                            .map(row -> row.get(0).replaceFirst("\\.undone$", ""))
                            .collect(Collectors.toSet()));
        } catch (IOException | IllegalArgumentException e) {
            throw Failure.refused(
                    member.name() + ":" + folder + "/runs",
                    "The records of earlier runs cannot be read: "
                            + Failure.reason(e).lines().findFirst().orElse("") + ".",
                    "Check the host. If a record is damaged, move it aside: the other hosts have a copy.");
        }
    }

    String record(Run run) {
        return folder + "/runs/" + run.id() + ".json";
    }

    String object(String digest) {
        return folder + "/objects/" + digest;
    }

    List<String> digests(Run run) {
        return run.steps().stream()
                .filter(step -> step.member().equals(member.name()))
                .flatMap(step -> Stream.of(step.before(), step.after()))
                .flatMap(state -> state.files().stream())
                .filter(FileState::holdsFile)
                .map(FileState::content)
                .distinct()
                .toList();
    }
}
