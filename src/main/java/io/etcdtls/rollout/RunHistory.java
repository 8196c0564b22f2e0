package io.etcdtls.rollout;

import io.etcdtls.journal.HostRecord;
import io.etcdtls.journal.Journal;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.HistoryFromHosts;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runs on one cluster, from the journal and, where that lacks them or is out of date, from the hosts. */
public final class RunHistory {
    private final RunHosts hosts;
    private final Map<String, RunHosts.Records> onHosts;
    private final Map<String, RecordedRun> journalled = new LinkedHashMap<>();
    /** Newest first. */
    private final List<RunStart> starts = new ArrayList<>();

    private final Optional<RunStart> lastRestart;

    private final Map<String, RecordedRun> settled = new HashMap<>();

    /** Reads the journal and the hosts' records once. What is written later is not seen. */
    public RunHistory(Journal journal, RunHosts hosts, String clusterId) {
        this.hosts = hosts;
        journal.read().stream()
                .filter(known -> known.run().membership().clusterId().equals(clusterId))
                .forEach(known -> journalled.put(known.run().id(), known));
        this.onHosts = hosts.records();
        journalled.values().forEach(known -> starts.add(0, known.start()));
        // The journal's own order holds whatever the clock did. Only ids, which sort by time, can place the others.
        records()
                .map(HostRecord::start)
                .filter(start -> start.run().membership().clusterId().equals(clusterId))
                .forEach(start -> {
                    if (starts.stream()
                            .noneMatch(
                                    known -> known.run().id().equals(start.run().id()))) {
                        starts.add(
                                (int) starts.stream()
                                        .takeWhile(known -> known.run()
                                                        .id()
                                                        .compareTo(start.run().id())
                                                > 0)
                                        .count(),
                                start);
                    }
                });
        // One host's note is enough, since the note may have missed the others, and this journal.
        starts.removeIf(start -> onHosts.values().stream()
                        .anyMatch(host -> host.undone().contains(start.run().id()))
                && !awaitsItsLastLine(start));
        // A restart leaves nothing to undo, and must not hide the run before it from a rollback.
        this.lastRestart = starts().stream()
                .findFirst()
                .filter(start -> !start.run().kind().writes());
        starts.removeIf(start -> !start.run().kind().writes());
    }

    /** The newest run, if it is a restart that did not get to its end. It is in no other run's way. */
    public Optional<Run> unfinishedRestart() {
        return lastRestart
                .filter(start -> !noted(start, HostRecord::finished)
                        && Optional.ofNullable(journalled.get(start.run().id()))
                                .filter(known -> known.progress().closed())
                                .isEmpty())
                .map(RunStart::run);
    }

    /** The hosts hear of the end first, so a rollback that was killed just then is still this journal's to close. */
    private boolean awaitsItsLastLine(RunStart start) {
        RecordedRun known = journalled.get(start.run().id());
        return known != null && known.progress().undone() && !known.progress().forward();
    }

    /** The newest run that has changed something and is not undone. */
    public Optional<RecordedRun> inEffect() {
        return inEffect(start -> true);
    }

    /** The same, among some of the runs. */
    public Optional<RecordedRun> inEffect(Predicate<RunStart> among) {
        return starts.stream()
                .filter(among)
                .map(this::settled)
                .filter(run -> !run.progress().undone())
                .findFirst();
    }

    /** No new run may start on top of this one. A rescue is never taken up, so it is in nobody's way. */
    public Optional<RecordedRun> unfinished() {
        return undoneButForItsEnd()
                .or(this::inEffect)
                .filter(run -> !run.progress().closed() && run.reversible());
    }

    /**
     * A rollback that was cut short after its last step. The plan and the folder may still be as the run left them, so a new
     * run would record the wrong certificates to go back to. Newer runs that are rolled back do not hide it.
     */
    private Optional<RecordedRun> undoneButForItsEnd() {
        return newestFirst()
                .filter(run -> !run.progress().closed() || !run.progress().undone())
                .findFirst()
                .filter(run -> run.begunOnly() && !run.progress().forward());
    }

    /** The newest run, if it was cut short before its first change. */
    public Optional<RecordedRun> begunOnly() {
        return undoneButForItsEnd().or(() -> newestFirst().findFirst().filter(RecordedRun::begunOnly));
    }

    /** The first records of the runs that have not been rolled back, newest first. */
    public List<RunStart> starts() {
        return starts.stream().filter(start -> !awaitsItsLastLine(start)).toList();
    }

    /** Whether the journal has the run, with the same progress. */
    public boolean inJournal(RecordedRun run) {
        return run.equals(journalled.get(run.run().id()));
    }

    /** The members whose hosts hold the run's record, and so its files. */
    public Set<String> holders(Run run) {
        return onHosts.entrySet().stream()
                .filter(host -> host.getValue().standing().stream()
                        .anyMatch(record -> record.start().run().id().equals(run.id())))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** The run as the hosts' files show it, where they contradict what was recorded. */
    public RecordedRun checked(RecordedRun recorded, List<HostView> views) {
        return HistoryFromHosts.contradicts(recorded.run(), recorded.progress(), views)
                        && !recorded.progress().closed()
                ? rebuild(recorded.start(), views, !recorded.progress().forward())
                : recorded;
    }

    private Stream<HostRecord> records() {
        return onHosts.values().stream().flatMap(host -> host.standing().stream());
    }

    private Stream<RecordedRun> newestFirst() {
        return starts.stream().map(this::settled);
    }

    private RecordedRun settled(RunStart start) {
        return settled.computeIfAbsent(start.run().id(), id -> settle(start));
    }

    private RecordedRun settle(RunStart start) {
        RecordedRun known = journalled.get(start.run().id());
        boolean outOfDate = known != null
                && known.progress().forward()
                && (noted(start, HostRecord::turnedBack)
                        || (known.progress().undone() && noted(start, HostRecord::finished)));
        return known == null || outOfDate ? rebuild(start, hosts.views(start.run()), false) : known;
    }

    private boolean noted(RunStart start, Predicate<HostRecord> note) {
        return records()
                .anyMatch(record -> record.start().run().id().equals(start.run().id()) && note.test(record));
    }

    private RecordedRun rebuild(RunStart start, List<HostView> views, boolean knownTurnedBack) {
        boolean turnedBack = knownTurnedBack || noted(start, HostRecord::turnedBack);
        boolean finished = !turnedBack && noted(start, HostRecord::finished);
        RecordedRun run = new RecordedRun(start, Progress.START);
        for (Event event : HistoryFromHosts.history(start.run(), views, hosts.registered(), finished, turnedBack)) {
            run = run.after(event);
        }
        return turnedBack ? run.after(Event.of(Event.Type.ROLLING_BACK, Rollout.ASKED)) : run;
    }
}
