package io.etcdtls.lifecycle;

import io.etcdtls.cluster.Failure;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.HistoryFromHosts;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.planfile.Plan;

/** Keeps a run's three records in step: the journal, the hosts' copies, and the plan's certificates. */
final class RunRecorder {
    private static final Event FINISHED = Event.of(Event.Type.ENDED, Ending.FINISHED.name());
    private static final Event ROLLED_BACK = Event.of(Event.Type.ENDED, Ending.ROLLED_BACK.name());

    private final Plan plan;
    private final Session session;

    RunRecorder(Plan plan, Session session) {
        this.plan = plan;
        this.session = session;
    }

    void begin(RunStart start) {
        // A run that was cut short before its first change would otherwise wait for a rollback of its own.
        if (start.run().reversible()) {
            abandonEarlier();
        }
        session.journal.begin(start);
        session.reporter.wrote(plan.journal());
    }

    /** For a command that names other certificates and has no step to take. */
    void nameCertificatesWithoutARun(RunStart.CertificateChange change, String command) {
        // A resume would start such a run again with the new folder, and so drop another CA than was asked for.
        if (change.changes() && session.history().begunOnly().isPresent()) {
            session.hosts.takeLock(command);
            abandonEarlier();
        }
        nameCertificates(change, true);
    }

    private void abandonEarlier() {
        session.history()
                .begunOnly()
                .ifPresent(earlier -> abandon(adopt(earlier).start(), "a new run takes its place"));
    }

    /** Makes the journal hold a run that an earlier process began, as it was found. A second start replaces the first. */
    RecordedRun adopt(RecordedRun found) {
        RunStart start =
                found.start().goal().isPresent() || found.start().certificates().changes()
                        ? found.start()
                        : found.start()
                                .with(session.workspace.certificateChangeOfFormat1(
                                        plan, found.run().id()));
        if (!session.history().inJournal(found)) {
            session.journal.begin(start, HistoryFromHosts.events(found.progress()));
        }
        if (!found.progress().forward()) {
            session.hosts.note(
                    start.run(),
                    Event.of(Event.Type.ROLLING_BACK, found.progress().reason()));
        }
        return new RecordedRun(start, found.progress());
    }

    /** A colleague may have finished a run that began here, and its new files, a CA's key among them, exist only here. */
    void catchUp() {
        EarlierFiles.of(plan.certificates().folder()).stream()
                .filter(files -> files.waiting()
                        && session.history()
                                .inEffect()
                                .filter(run -> run.progress().closed()
                                        && run.run().id().equals(files.run()))
                                .isPresent())
                .forEach(EarlierFiles::switchOn);
    }

    /** Closes a run that has changed nothing. */
    void abandon(RunStart start, String reason) {
        session.journal.append(start.run(), Event.of(Event.Type.ROLLING_BACK, reason));
        record(start, ROLLED_BACK);
    }

    /** Makes the plan name the certificates, and the sign command, of one side of a run. */
    private void nameCertificates(RunStart.CertificateChange change, boolean after) {
        if (change.changes()) {
            if (after) {
                carryClients(change);
            }
            session.workspace.setCertificates(plan, after ? change.after() : change.before());
            session.reporter.wrote(plan.file());
        }
        change.signer().ifPresent(signer -> {
            session.workspace.setSigner(plan, after ? signer.after() : signer.before());
            session.reporter.wrote(plan.file());
        });
    }

    /** Another folder may be under the same CA, so it has to know whom this one has issued for and revoked. */
    private void carryClients(RunStart.CertificateChange change) {
        try {
            ClientRecord known = ClientRecord.withFiles(plan.certificates().folder());
            if (known.entries().stream()
                    .anyMatch(entry -> entry.revoked() || !entry.name().equals(ClientRecord.OPERATOR))) {
                known.saveIn(
                        session.workspace.certificatesIn(plan, change.after()).folder());
            }
        } catch (Failure failure) {
            session.reporter.notice(
                    "The new folder lacks " + ClientRecord.FILE + ", so copy that into it. " + failure.getMessage());
        }
    }

    void record(RunStart start, Event event) {
        // The journal's last line comes last: while it is missing, resume does all of this again.
        if (event.equals(FINISHED) || event.equals(ROLLED_BACK)) {
            EarlierFiles.of(plan.certificates().folder(), start.run().id())
                    .ifPresent(event.equals(FINISHED) ? EarlierFiles::switchOn : EarlierFiles::switchBack);
            nameCertificates(start.certificates(), event.equals(FINISHED));
            session.hosts.note(start.run(), event);
        }
        session.journal.append(start.run(), event);
        session.reporter.wrote(plan.journal());
        if (event.type() == Event.Type.ROLLING_BACK) {
            session.hosts.note(start.run(), event);
        }
    }
}
