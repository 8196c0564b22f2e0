package io.etcdtls.lifecycle;

import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Limits;
import io.etcdtls.machine.Machine;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.rollout.SnapshotOrder;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The one way in which a command changes a cluster:
 *
 * <pre>lock, survey, plan, judge, confirm, look again, journal the start, snapshot, roll out, record, report</pre>
 *
 * A {@link Courier} delivers to the plan's applications on either side of the roll-out.
 * What is wanted is the {@link Operation}'s to say. An instance serves one command.
 */
public final class Lifecycle {
    // The hosts let go of the lock a moment after the connections close.
    private static final Duration RELEASE = Duration.ofMillis(200);

    /** @param next what follows on a new survey */
    private record Round(Exit exit, Optional<Operation> next) {
        static Round last(Exit exit) {
            return new Round(exit, Optional.empty());
        }
    }

    private final ConnectedCluster.Opener opener;
    private final Workspace workspace;
    private final Rules rules;
    private final Waivers waivers;
    private final Consent consent;
    private final Reporter reporter;
    private boolean changed;

    public Lifecycle(
            ConnectedCluster.Opener opener,
            Workspace workspace,
            Rules rules,
            Waivers waivers,
            Consent consent,
            Reporter reporter) {
        this.opener = opener;
        this.workspace = workspace;
        this.rules = rules;
        this.waivers = waivers;
        this.consent = consent;
        this.reporter = reporter;
    }

    public Exit run(Operation first) {
        Operation operation = first;
        while (true) {
            Round round = attempt(operation);
            if (round.next().isEmpty()) {
                // Exits 2 and 3 promise that the cluster is as it was.
                return changed && (round.exit() == Exit.REFUSED || round.exit() == Exit.INVALID)
                        ? operation.refusedPartWay()
                        : round.exit();
            }
            operation = round.next().get();
            workspace.pause(RELEASE);
        }
    }

    private Round attempt(Operation operation) {
        Plan plan = operation.plan();
        try (Session session = new Session(
                plan,
                new Preflight(opener.open(plan, operation.folders(), operation.discovers()), rules, waivers, reporter),
                workspace,
                consent)) {
            if (!operation.goesOnWithoutAHost() || session.cluster.running().isEmpty()) {
                session.cluster.requireEveryHost();
            }
            session.cluster
                    .departed()
                    .forEach(name -> reporter.notice(name
                            + " is in the plan and not in the cluster, so it is skipped. Its host is left as it is."));
            session.cluster.problems().forEach(problem -> reporter.notice("Going on without " + problem.getMessage()));
            session.cluster.requireCluster(plan);
            // A dying run may have acted while we connected, so what we have read is stale.
            if (!consent.dryRun() && session.hosts.peekLock(operation.command())) {
                return new Round(Exit.DONE, Optional.of(operation));
            }
            session.cluster.beginSurvey();
            if (!consent.dryRun()) {
                recorder(operation, session).catchUp();
            }
            ReportLooks.cluster(session);
            return carryOut(operation, session);
        } catch (Failure failure) {
            reporter.failed(failure);
            return Round.last(Exit.of(failure));
        } catch (UncheckedIOException e) {
            reporter.failed(Failure.hostLost(e));
            return Round.last(Exit.REFUSED);
        }
    }

    private Round carryOut(Operation operation, Session session) {
        Proposal proposal = operation.propose(session);
        if (proposal instanceof Proposal.Delegate other) {
            return carryOut(other.operation(), session);
        } else if (proposal instanceof Proposal.Reconnect other) {
            return new Round(Exit.DONE, Optional.of(other.operation()));
        } else if (proposal instanceof Proposal.Start start) {
            return start(operation, session, start);
        } else if (proposal instanceof Proposal.TakeUp takeUp) {
            if (!lockIfStillValid(operation, session, takeUp)) {
                return Round.last(Exit.REFUSED);
            }
            // An unfinished run must always have a way on and a way back, and its applications were made ready when it
            // began.
            boolean required = takeUp.recorded().progress().closed();
            if (!new Courier(operation, session).deliverFirst(takeUp.applications(), required)) {
                return Round.last(Exit.STOPPED);
            }
            RecordedRun recorded = recorder(operation, session).adopt(takeUp.recorded());
            return rollOut(operation, session, recorded, takeUp.present(), Map.of(), takeUp.undo());
        } else if (proposal instanceof Proposal.Refuse refuse) {
            reporter.refused(refuse.audit());
            return Round.last(Exit.REFUSED);
        }
        Exit exit = ((Proposal.Stop) proposal).exit();
        return Round.last(
                exit == Exit.DONE && operation.tendsApplications() ? new Courier(operation, session).tend() : exit);
    }

    private Round start(Operation operation, Session session, Proposal.Start proposal) {
        Plan plan = operation.plan();
        Schedule schedule = proposal.schedule();
        Courier courier = new Courier(operation, session);
        Delivery.Ahead applications = Delivery.ahead(
                plan,
                session,
                ClientPorts.of(proposal.judged().wanted().members().values().stream()
                        .map(member -> member.client().credentials())),
                List.of(session.preflight.issued().filled(proposal.certificates()), plan.certificates()));
        applications.after().check(proposal.kind().reversible(), reporter);
        reporter.proposed(proposal);
        if (!schedule.steps().isEmpty()) {
            ReportLooks.clientsBefore(session);
            if (consent.dryRun() || consent.asks()) {
                applications.show(reporter);
            }
        }
        reporter.planned(proposal.audit(), schedule, consent.dryRun());
        if (schedule.steps().isEmpty() && !courier.agreesTo(applications.after())) {
            return Round.last(Exit.REFUSED);
        }
        if (consent.dryRun()) {
            return schedule.steps().isEmpty() ? conclude(operation, session, Optional.empty()) : Round.last(Exit.DONE);
        }
        RunStart.CertificateChange certificates = workspace.certificateChange(plan, proposal.certificates());
        if (schedule.steps().isEmpty()) {
            session.preflight.issued().save(workspace.newRunId()).forEach(EarlierFiles::switchOn);
            recorder(operation, session).nameCertificatesWithoutARun(certificates, operation.command());
            return conclude(operation, session, Optional.empty());
        }
        RunStart start =
                new RunStart(newRun(session, proposal), operation.command(), Optional.of(plan.goal()), certificates);
        if (!consent.toSteps(plan, proposal, start.run().label())) {
            reporter.declined();
            return Round.last(Exit.REFUSED);
        }
        if (!lockIfStillValid(operation, session, proposal)) {
            return Round.last(Exit.REFUSED);
        }
        List<EarlierFiles> waiting = session.preflight.issued().save(start.run().id());
        // A rescue is never resumed, so the next one must find in the folder what this one installs.
        if (!start.run().reversible()) {
            waiting.forEach(EarlierFiles::switchOn);
        }
        consent.stepsBegin();
        RunRecorder recorder = recorder(operation, session);
        // The journal comes first: were we killed during the snapshot, a rollback must find this run and not the last.
        recorder.begin(start);
        operation.begun(session);
        // Without quorum there is no snapshot to take, and a rescue copies each data folder aside in its place.
        boolean takesSnapshot =
                start.run().reversible() || proposal.survey().leader().isPresent();
        Optional<SnapshotOrder> snapshot = takesSnapshot
                ? Optional.of(
                        new SnapshotOrder(plan.snapshotFolder(), plan.hostSnapshotFolder(), reporter::snapshotReceived))
                : Optional.empty();
        try {
            session.hosts
                    .prepare(start, schedule.contents(), proposal.survey(), snapshot)
                    .ifPresent(reporter::snapshotTaken);
        } catch (Failure failure) {
            recorder.abandon(start, failure.problem());
            throw failure;
        }
        if (!courier.deliverFirst(applications.before(), start.run().reversible())) {
            return Round.last(Exit.STOPPED);
        }
        return rollOut(
                operation, session, new RecordedRun(start, Progress.START), start.run(), schedule.contents(), false);
    }

    /**
     * No command acts on a stale look. Time has passed only if a person was asked, so only then is the survey repeated,
     * and before the lock, whose file a refusal would leave behind. The lock itself refuses if another run came between.
     */
    private boolean lockIfStillValid(Operation operation, Session session, Proposal agreed) {
        if (consent.asks() && SecondLook.at(operation, agreed, session, opener) instanceof Proposal.Refuse refuse) {
            reporter.refused(refuse.audit());
            return false;
        }
        reporter.wroteOnHosts(operation.plan().stateFolder());
        session.hosts.takeLock(operation.command());
        return true;
    }

    private Run newRun(Session session, Proposal.Start proposal) {
        Survey survey = proposal.survey();

        // A rescue may have to start before the member list can be read.
        Membership membership = survey.membership()
                .orElseGet(() -> new Membership(
                        "",
                        survey.nodes().stream()
                                .map(node -> new Member(node.name(), node.name(), List.of(), List.of(), false))
                                .toList()));
        return new Run(
                workspace.newRunId(),
                proposal.kind(),
                membership,
                proposal.schedule().steps(),
                proposal.judged().wanted().terms().allowDowntime(),
                List.copyOf(session.preflight.waivers().lowered()));
    }

    private Round rollOut(
            Operation operation,
            Session session,
            RecordedRun recorded,
            Run run,
            Map<String, Blob> contents,
            boolean undo) {
        Plan plan = operation.plan();

        Limits limits = Limits.of(session.cluster.survey(), plan.canary(), plan.settle());
        RunRecorder recorder = recorder(operation, session);
        Stops stops = Stops.of(session.cluster.survey(), plan.stop());
        if (!stops.killed().isEmpty()
                && run.steps().stream().anyMatch(step -> step.restart() && step.guard() != Step.Guard.NONE)) {
            reporter.notice("etcd is stopped with SIGKILL on " + String.join(", ", stops.killed())
                    + ", so that Patroni's lease renewals do not fail.");
        }
        Rollout rollout = new Rollout(
                new Machine(run, rules.gate(), limits, session.conditions(run, undo)),
                session.hosts.driver(run, limits, stops),
                event -> {
                    recorder.record(recorded.start(), event);
                    reporter.recorded(event);
                    if (!changed && event.announcesChange()) {
                        changed = true;
                        reporter.clusterChanged();
                    }
                },
                reporter.started(run, contents),
                recorded.progress());
        Rollout.Result result = undo ? rollout.undo(Rollout.ASKED) : rollout.run();
        RunSummary summary = new RunSummary(
                recorded.start(), run, result, undo || !recorded.progress().forward(), session.cluster.running());
        reporter.ended(plan, summary);
        ReportLooks.clientsAfter(session, result.ending());
        if (summary.exit() == Exit.DONE) {
            return conclude(operation, session, Optional.of(summary));
        }
        // While a run is open, the applications keep what lets them connect at either end of it.
        Courier courier = new Courier(operation, session);
        return Round.last(
                result.progress().closed() ? courier.exitAfter(courier.deliverLast(), summary.exit()) : summary.exit());
    }

    private static RunRecorder recorder(Operation operation, Session session) {
        return new RunRecorder(operation.plan(), session);
    }

    private Round conclude(Operation operation, Session session, Optional<RunSummary> run) {
        Courier courier = new Courier(operation, session);
        Optional<Failure> delivery = courier.deliverLast();
        Optional<Operation> next = operation.conclude(session, run);
        // A round that follows tries the delivery again, before its first step.
        return new Round(next.isPresent() ? Exit.DONE : courier.exitAfter(delivery, Exit.DONE), next);
    }
}
