package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Membership;
import io.etcdtls.migration.Event;
import io.etcdtls.migration.HostView;
import io.etcdtls.migration.Limits;
import io.etcdtls.migration.Run;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The members' hosts, as a run needs them before and after its loop. The simulation has hosts of its own. */
public interface RunHosts extends AutoCloseable {
    /**
     * Takes the lock only where an earlier run left its file, and so creates nothing before the audit has passed.
     *
     * @return whether a dying run still held it, in which case what was read before is stale
     */
    boolean peekLock(String command);

    void takeLock(String command);

    /**
     * Puts the record of the run, and both sides of every step, on the hosts. Beside that it takes a snapshot, if it is
     * given a folder, and returns the file.
     */
    Optional<Path> prepare(RunStart start, Map<String, Blob> contents, Survey survey, Optional<Path> snapshotFolder);

    /** Adds the turning back or the end of a run to the hosts' records. A host that misses it can be told by looking. */
    void note(Run run, Event event);

    /** Every host's, so a run may appear several times. */
    List<HostRecord> records();

    /** One for each step. */
    List<HostView> views(Run run);

    /** The member list, if a member serves. */
    Optional<Membership> registered();

    ClusterDriver driver(Run run, Limits limits);

    @Override
    void close();
}
