package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Membership;
import io.etcdtls.host.Host;
import io.etcdtls.journal.HostRecord;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Limits;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.MemberState;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The members' hosts, as a run needs them before and after its loop. The simulation has hosts of its own. */
public interface RunHosts extends AutoCloseable {
    /**
     * What one host knows of runs.
     *
     * @param undone the ids of those that were rolled back
     */
    record Records(List<HostRecord> standing, Set<String> undone) {}
    /**
     * Takes the lock only where an earlier run left its file, and so creates nothing before the audit has passed.
     *
     * @return whether a dying run still held it, in which case what was read before is stale
     */
    boolean peekLock(String command);

    void takeLock(String command);

    /**
     * Puts the record of the run, and both sides of every step, on the hosts. Beside that it takes a snapshot, if it is
     * asked for one, and returns where that is.
     */
    Optional<String> prepare(
            RunStart start, Map<String, Blob> contents, Survey survey, Optional<SnapshotOrder> snapshot);

    /** Adds the turning back or the end of a run to the hosts' records. A host that misses it can be told by looking. */
    void note(Run run, Event event);

    /** By member, for each host that was reached. */
    Map<String, Records> records();

    /** For members that were reached, each with a state of the run to restart into. */
    Map<String, RestartPreview> previews(Run run, Map<String, MemberState> states);

    /** The files of the run's steps by digest, from the hosts that were reached. */
    Map<String, Blob> contents(Run run);

    /** A view of the host for each step. */
    List<HostView> views(Run run);

    /** Any host, such as an application's. It is closed with the members'. */
    Host reach(String alias, boolean sudo);

    /** The member list, if a member serves. */
    Optional<Membership> registered();

    ClusterDriver driver(Run run, Limits limits, Stops stops);

    @Override
    void close();
}
