package io.etcdtls.journal;

import io.etcdtls.machine.Event;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;

/** A run and how far it got. */
public record RecordedRun(RunStart start, Progress progress) {
    public Run run() {
        return start.run();
    }

    public RecordedRun after(Event event) {
        return new RecordedRun(start, progress.after(event));
    }

    /** Whether it was cut short before its first change. */
    public boolean begunOnly() {
        return progress.undone() && !progress.closed();
    }

    /** Such as "migration 20260101-120000-000". */
    public String title() {
        return run().label() + " " + run().id();
    }

    /** A rescue only goes forward, and is run again in place of being resumed. */
    public boolean reversible() {
        return run().reversible();
    }
}
