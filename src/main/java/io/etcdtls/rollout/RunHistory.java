package io.etcdtls.rollout;

import io.etcdtls.migration.Event;
import io.etcdtls.migration.HistoryFromHosts;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.Run;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The runs on one cluster, from the journal and, for those that it lacks, from the hosts. */
public final class RunHistory {
    private final RunHosts hosts;
    private final List<RecordedRun> journalled;
    private final List<HostRecord> elsewhere;
    private final Map<String, RecordedRun> rebuilt = new HashMap<>();

    /** Reads both. It does not follow what is written later. */
    public RunHistory(Journal journal, RunHosts hosts, String clusterId) {
        this.hosts = hosts;
        this.journalled = journal.read().stream()
                .filter(known -> known.run().membership().clusterId().equals(clusterId))
                .toList();
        this.elsewhere = hosts.records().stream()
                .filter(record -> record.start().run().membership().clusterId().equals(clusterId))
                .filter(record -> !inJournal(record.start().run()))
                .toList();
    }

    /** The newest run that has changed something and is not undone. */
    public Optional<RecordedRun> inEffect() {
        Optional<RecordedRun> known =
                last(journalled.stream().filter(run -> !run.progress().undone()));
        return onHostsAfter(known)
                .filter(run -> !run.progress().undone())
                .findFirst()
                .or(() -> known);
    }

    /** The newest run, if it was cut short before its first change. */
    public Optional<RecordedRun> begunOnly() {
        Optional<RecordedRun> known = last(journalled.stream());
        return onHostsAfter(known).findFirst().or(() -> known).filter(RecordedRun::begunOnly);
    }

    public boolean inJournal(Run run) {
        return journalled.stream().anyMatch(known -> known.run().id().equals(run.id()));
    }

    private static Optional<RecordedRun> last(Stream<RecordedRun> runs) {
        return runs.reduce((earlier, later) -> later);
    }

    /** Newest first, since a run's id sorts by time. */
    private Stream<RecordedRun> onHostsAfter(Optional<RecordedRun> known) {
        String floor = known.map(run -> run.run().id()).orElse("");
        return elsewhere.stream()
                .map(record -> record.start().run().id())
                .filter(id -> id.compareTo(floor) > 0)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .map(id -> rebuilt.computeIfAbsent(id, this::rebuild));
    }

    private RecordedRun rebuild(String id) {
        List<HostRecord> records = elsewhere.stream()
                .filter(record -> record.start().run().id().equals(id))
                .toList();
        RunStart start = records.get(0).start();
        // One host's word is enough for either, since a note may have missed the others.
        boolean turnedBack = records.stream().anyMatch(HostRecord::turnedBack);
        boolean finished = !turnedBack && records.stream().anyMatch(HostRecord::finished);
        RecordedRun run = new RecordedRun(start, Progress.START);
        for (Event event : HistoryFromHosts.history(
                start.run(), hosts.views(start.run()), hosts.registered(), finished, turnedBack)) {
            run = run.after(event);
        }
        return turnedBack ? run.after(Event.of(Event.Type.ROLLING_BACK, Rollout.ASKED)) : run;
    }
}
