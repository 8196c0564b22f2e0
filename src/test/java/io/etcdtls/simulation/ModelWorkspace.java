package io.etcdtls.simulation;

import com.google.common.collect.MapMaker;
import io.etcdtls.cluster.Goal;
import io.etcdtls.journal.HostRecord;
import io.etcdtls.journal.Journal;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Issued;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Replacement;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.MemoryHosts;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The operator's machine. The plan's "certificates" section is here just the name of a folder. */
final class ModelWorkspace implements Workspace, Journal {
    private static final Map<List<Object>, Integer> STARTS = new HashMap<>();
    // Every host has the same record, and its steps are slow to compare.
    private static final Map<RunStart, Integer> NUMBERS =
            new MapMaker().weakKeys().makeMap();

    Folder folder = Folder.FIRST;
    List<String> members;
    Event last;

    /** What the operator has written into the plan. */
    Map<String, String> settings = Map.of();

    Addressing addressing = Addressing.NONE;

    /** Whether the last command left a bundle of CAs for the clients. */
    boolean wroteBundle;

    private final Map<String, RecordedRun> runs = new LinkedHashMap<>();
    private final Trial trial;

    ModelWorkspace(Trial trial) {
        this.trial = trial;
        listMembers();
    }

    ModelWorkspace(Trial trial, ModelWorkspace earlier) {
        this.trial = trial;
        this.folder = earlier.folder;
        this.members = earlier.members;
        this.settings = earlier.settings;
        this.addressing = earlier.addressing;
        this.runs.putAll(earlier.runs);
    }

    List<Object> state(List<String> ids) {
        return List.of(
                folder,
                members,
                settings,
                addressing,
                runs.values().stream()
                        .map(known -> List.of(
                                ids.indexOf(known.run().id()),
                                number(known.start()),
                                known.progress().after(Event.of(Event.Type.TAKEN_UP, ""))))
                        .toList());
    }

    /** The same number for runs that differ only in their id. */
    static int number(RunStart start) {
        Run run = start.run();
        return NUMBERS.computeIfAbsent(
                start,
                unseen -> STARTS.computeIfAbsent(
                        List.of(
                                run.kind(),
                                run.membership(),
                                run.steps(),
                                run.allowDowntime(),
                                run.ignoredChecks(),
                                start.goal(),
                                start.certificates()),
                        first -> STARTS.size()));
    }

    void listMembers() {
        members = trial.cluster.members().stream().map(member -> member.name).toList();
    }

    Plan plan(Goal.Plaintext plaintext) {
        return Disks.kept(
                List.of("plan", members, folder, plaintext, settings, addressing),
                () -> new Plan(
                                Path.of("plan.yaml"),
                                "c1",
                                members.stream().map(MemoryHosts::location).toList(),
                                folder.certificates,
                                Goal.of(plaintext),
                                Plan.DEFAULT_CANARY,
                                Duration.ZERO,
                                false,
                                Path.of(""),
                                "",
                                Plan.DEFAULT_STATE_FOLDER,
                                Plan.Connection.DEFAULT)
                        .changed(draft -> {
                            draft.settings = settings;
                            draft.addressing = addressing;
                        }));
    }

    /** From the hosts, since the journal may be lost. */
    RunStart newest() {
        return trial.cluster.members().stream()
                .flatMap(member -> member.records.values().stream())
                .map(HostRecord::start)
                .max(Comparator.comparing(start -> start.run().id()))
                .orElseThrow();
    }

    MemberLocation newHost() {
        return MemoryHosts.location(trial.cluster.newHost().name);
    }

    @Override
    public void setMembers(Plan plan, List<MemberLocation> listed) {
        members = listed.stream().map(MemberLocation::name).toList();
    }

    void loseJournal() {
        runs.clear();
    }

    @Override
    public Journal journal(Plan plan) {
        return this;
    }

    @Override
    public List<RecordedRun> read() {
        return List.copyOf(runs.values());
    }

    @Override
    public void begin(RunStart start, List<Event> history) {
        write(() -> {
            RecordedRun run = new RecordedRun(start, Progress.START);
            for (Event event : history) {
                run = run.after(event);
            }
            runs.put(start.run().id(), run);
            trial.judge.begun(start.run(), history);
        });
    }

    @Override
    public void append(Run run, Event event) {
        write(() -> {
            runs.put(run.id(), runs.get(run.id()).after(event));
            last = event;
            trial.judge.journalled(run, event);
        });
    }

    private void write(Runnable write) {
        int number = trial.faults.writes++;
        trial.faults.crashIf(Fault.Kind.CRASH_BEFORE_WRITE, number);
        write.run();
        trial.faults.crashIf(Fault.Kind.CRASH_AFTER_WRITE, number);
    }

    @Override
    public RunStart.CertificateChange certificateChange(Plan plan, Plan.Certificates after) {
        return new RunStart.CertificateChange(
                Folder.of(plan.certificates()).name(), Folder.of(after).name());
    }

    @Override
    public Plan.Certificates certificatesIn(Plan plan, String section) {
        return Folder.valueOf(section).certificates;
    }

    @Override
    public void setCertificates(Plan plan, String section) {
        folder = Folder.valueOf(section);
    }

    @Override
    public RunStart.CertificateChange certificateChangeOfFormat1(Plan plan, String runId) {
        return RunStart.CertificateChange.NONE;
    }

    @Override
    public void makeFolder(Path path) {
        // The journal and the snapshot are in memory.
    }

    @Override
    public Instant now() {
        return Disks.day(trial.cluster.day).plusMillis(trial.cluster.now);
    }

    @Override
    public void pause(Duration time) {
        trial.pass(time.toMillis());
    }

    void restore(List<RecordedRun> copy) {
        runs.clear();
        copy.forEach(run -> runs.put(run.run().id(), run));
    }

    @Override
    public void setSigner(Plan plan, String command) {
        throw new UnsupportedOperationException("the model's plans have no sign command");
    }

    @Override
    public void writeAuthorities(Path file, List<Certificate> authorities, boolean dryRun) {
        wroteBundle |= !dryRun;
    }

    @Override
    public List<CertificateFolder> foldersBeside(Plan plan) {
        return Arrays.stream(Folder.values())
                .map(known -> known.certificates.folder())
                .toList();
    }

    @Override
    public void replaceAtTheEnd(Replacement replacement, Issued issued) {
        // The model's folders never change, so only the members remember what is revoked.
    }
}
