package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.rollout.Operator;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hears what an operation sees and does. Nothing is decided by it, except at a person's answer during a run. */
public interface Reporter {
    Reporter SILENT = new Reporter() {};

    /** Whether a record of the command is kept, which is worth some looks that the command itself does not need. */
    default boolean keepsRecord() {
        return false;
    }

    /** The cluster as found. Told only to a reporter that keeps a record. */
    default void found(Survey survey) {}

    /** A remark on the way. */
    default void notice(String text) {}

    /** Part of the command's result. */
    default void result(String text) {}

    /** A command for the operator to run, as part of the result. */
    default void command(String text) {}

    /** A file or folder on the operator's machine was written, and stays even if the command is refused. */
    default void wrote(Path path) {}

    /** From here on the hosts' state folder may hold a lock file, a run's record and its staged files. */
    default void wroteOnHosts(String stateFolder) {}

    /** From here on it is no longer true that nothing was changed. */
    default void clusterChanged() {}

    /** From here on an application's host may hold other files than before. */
    default void applicationChanged() {}

    /** The cluster as found, with the certificates that are meant for it. */
    default void audited(Outlook outlook, Audit audit) {}

    /** What is wrong with a cluster that is to be rescued. */
    default void diagnosed(Survey survey, Audit audit) {}

    default void sawClients(ClientList clients) {}

    /** A look for the record failed, and the command goes on without it. */
    default void missed(String what, String reason) {}

    /** A new run, before anybody is asked about it. */
    default void proposed(Proposal.Start start) {}

    /**
     * A recorded run may go on or back. Told only to a reporter that keeps a record.
     *
     * @param left the steps that remain, each read in the direction in which it will be taken
     */
    default void takingUp(Run run, boolean forward, Audit audit, Schedule left, Risks risks) {}

    /** An entry that has reached the journal. */
    default void recorded(Event event) {}

    default void refused(Audit audit) {}

    default void declined() {}

    default void failed(Failure failure) {}

    /** For a dry run, the steps are the result. */
    default void planned(Audit audit, Schedule schedule, boolean dryRun) {}

    /** Steps that are about to run, and that nobody has been asked about. */
    default void announced(Schedule schedule) {}

    default void snapshotReceived(long bytes, long total) {}

    /** One that stays on a host is named as HOST:PATH. */
    default void snapshotTaken(String file) {}

    /**
     * The loop is about to start.
     *
     * @param contents the files by digest, if this process planned the run
     */
    default Operator started(Run run, Map<String, Blob> contents) {
        return new Operator() {};
    }

    default void ended(Plan plan, RunSummary run) {}

    /** With no run, there was nothing to do. */
    default void migrated(
            Plan plan,
            Survey found,
            List<ConnectedCluster.RunningMember> members,
            Optional<RunSummary> run,
            List<Difference> left) {}

    /** With no run, there was nothing to do. */
    default void rotated(CertificateFolder folder, Optional<RunSummary> run, List<Difference> left) {}

    /** What a new look found still to differ from the plan, as a command's last word. */
    default void differs(List<Difference> left) {}
}
