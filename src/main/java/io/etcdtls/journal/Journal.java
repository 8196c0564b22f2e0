package io.etcdtls.journal;

import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import java.util.List;

/** The operator's record of runs. What is written is on disk when the call returns, and so before the action that it announces. */
public interface Journal {
    /** Oldest first. */
    List<RecordedRun> read();

    default void begin(RunStart start) {
        begin(start, List.of());
    }

    /** Records a run together with its past events, in one write: a start alone would say that the run has changed nothing. */
    void begin(RunStart start, List<Event> history);

    void append(Run run, Event event);
}
