package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.audit.Judge;
import io.etcdtls.audit.Outlook;
import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.certificates.NameReissue;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.ResumeCheck;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Moves a cluster to the plan's goal. An unfinished migration is finished first.
 *
 * @param resumed the run that this command has finished already
 */
public record Migrate(Plan plan, Optional<RunSummary> resumed) implements Operation {
    public Migrate(Plan plan) {
        this(plan, Optional.empty());
    }

    @Override
    public String command() {
        return "migrate";
    }

    @Override
    public Proposal propose(Session session) {
        Optional<RecordedRun> unfinished = session.unfinished();
        if (unfinished.isPresent()) {
            return finishFirst(session, unfinished.get());
        }
        Judgement judged = judge(
                session.preflight,
                plan,
                session.consent.dryRun(),
                GoalChange.loosens(session.preflight, session.history(), plan),
                Optional.of(session.workspace.now()));
        return session.propose(RunKind.MIGRATE, summary(judged.outlook()), judged, plan.certificates());
    }

    /** As a migration with this plan would find the cluster. What it issues stays in memory until it is saved. */
    public static Judgement judge(Preflight preflight, Plan plan, boolean dryRun) {
        return judge(preflight, plan, dryRun, false);
    }

    static Judgement judge(Preflight preflight, Plan plan, boolean dryRun, boolean loosens) {
        return judge(preflight, plan, dryRun, loosens, Optional.empty());
    }

    /** @param proposedAt present if a run may follow. Only then are pairs that are in use really replaced. */
    private static Judgement judge(
            Preflight preflight, Plan plan, boolean dryRun, boolean loosens, Optional<Instant> proposedAt) {
        Survey survey = preflight.cluster().survey();
        Function<Plan.Certificates, Wanted> with = certificates -> new Revocations(
                        plan.certificates().folder(), survey)
                .upheldIn(preflight
                        .asObserved(plan)
                        .restoringFiles()
                        .securing(survey, survey.readable(), plan.goal(), preflight.supply(certificates), loosens)
                        .addressed(survey.readable(), plan.addressing())
                        .setting(survey.readable(), plan.settings()));
        CertificateFolder folder = plan.certificates().folder();
        Wanted wanted = with.apply(plan.certificates());
        if (plan.certificates().issue()) {
            FolderOwner.require(folder, survey);
            if (survey.readable().stream().anyMatch(node -> lacksCertificates(wanted, node, plan.goal()))) {
                // The names come from the survey, and an outside CA keeps what it signs, so all else has to be sound
                // first.
                Judgement unissued = preflight.check(new NameReissue(survey, plan.certificates(), wanted)
                        .issue(proposedAt.orElseGet(Instant::now), true)
                        .wanted());
                Audit audit = Judge.of(unissued.survey(), wanted, Optional.empty(), Cure.NONE)
                        .excusing(unissued.audit());
                return audit.failed()
                        ? unissued.with(audit)
                        : withNames(
                                preflight,
                                plan,
                                with.apply(new Plan.Certificates(
                                        preflight.issue(folder, plan.addressing(), dryRun, false), true, false)),
                                dryRun,
                                proposedAt);
            }
        }
        return withNames(preflight, plan, wanted, dryRun, proposedAt);
    }

    /** Judges with the planned names and addresses in the certificates. Stand-ins come first, so that a refusal costs no signature. */
    private static Judgement withNames(
            Preflight preflight, Plan plan, Wanted wanted, boolean dryRun, Optional<Instant> proposedAt) {
        NameReissue reissue = new NameReissue(preflight.cluster().survey(), plan.certificates(), wanted);
        Judgement judged = preflight.judge(
                reissue.issue(proposedAt.orElseGet(Instant::now), true).wanted());
        if (!judged.audit().failed()) {
            judged = judged.with(judged.audit()
                    .plus(unroutable(preflight, wanted))
                    .lowering(preflight.waivers().lowered()));
        }
        if (judged.audit().failed() || proposedAt.isEmpty() || !reissue.signs()) {
            return judged;
        }
        NameReissue.Reissued signed = reissue.issue(proposedAt.get(), dryRun);
        signed.files().ifPresent(files -> preflight.issued().replace(files, dryRun, false));
        return preflight.judge(signed.wanted());
    }

    /** It is asked only after the audit, so that no peer dials an address that is not the member's own. */
    private static List<Finding> unroutable(Preflight preflight, Wanted wanted) {
        return preflight.cluster().survey().readable().stream()
                .flatMap(node -> wanted.move(node).stream()
                        .flatMap(move ->
                                preflight
                                        .cluster()
                                        .linksTo(
                                                node,
                                                move.applyTo(wanted.from(node).registered()))
                                        .stream()))
                .filter(Link::unroutable)
                .map(link -> new Finding(
                        FindingId.MEMBER_ADDRESS,
                        Finding.Severity.ERROR,
                        link.to(),
                        link.from() + " -> " + link.to(),
                        link.from() + " cannot reach this member's new address: " + link.detail() + ".",
                        "Add a route, or open the firewall between them."))
                .toList();
    }

    private static boolean lacksCertificates(Wanted wanted, Node node, Goal goal) {
        return !wanted.supply().members().containsKey(node.name())
                && goal.sides().stream()
                        .map(wanted.to(node)::port)
                        .anyMatch(port -> port.credentials().pair().isEmpty()
                                || (port.credentials().trust().isEmpty() && port.admits() == Port.Admission.CERTIFIED));
    }

    private String summary(Outlook outlook) {
        Goal goal = plan.goal();
        Predicate<Side> moves =
                side -> outlook.survey().readable().stream().anyMatch(node -> outlook.toSecure(node, side));
        List<String> sentences = new ArrayList<>();
        for (Node node : outlook.survey().readable()) {
            outlook.wanted()
                    .flatMap(wanted -> wanted.move(node))
                    .ifPresent(move -> sentences.add(node.name() + " moves to " + move.to() + "."));
        }
        if (!plan.addressing().names().isEmpty()) {
            sentences.add("Every server certificate is to have "
                    + String.join(", ", plan.addressing().names()) + ".");
        }
        if (moves.test(Side.PEER)) {
            sentences.add("Peers move to mutual TLS.");
        }
        if (moves.test(Side.CLIENT)) {
            sentences.add("The client port gets " + (goal.clientCertificates() ? "mutual TLS." : "TLS."));
        }
        if (goal.secures(Side.CLIENT)) {
            sentences.add(
                    switch (goal.plaintext()) {
                        case KEEP -> "Plaintext stays as it is, for clients that have yet to move.";
                        case OPEN -> "Plaintext is open to anyone who can reach the port, also where it was closed.";
                        case LOOPBACK -> "Plaintext is left on loopback only.";
                        case CLOSE -> "Plaintext closes: only https is served.";
                    });
        }
        return sentences.isEmpty() ? "The members' settings, as the diff shows." : String.join(" ", sentences);
    }

    private Proposal finishFirst(Session session, RecordedRun run) {
        if (session.consent.dryRun()
                || run.run().kind() != RunKind.MIGRATE
                || !run.progress().forward()
                || !session.consent.to("The " + run.title() + " is unfinished, after "
                        + run.progress().done().size() + " of "
                        + run.run().steps().size() + " steps. Resume it?")) {
            throw session.inTheWay(run);
        }
        session.reporter.notice("Finishing the " + run.title() + " first.");
        return new ResumeCheck(plan, session, run, false).propose();
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        // The plan may have been edited since the run that this command has finished first began.
        boolean finishedFirst = run.filter(RunSummary::finished).isPresent()
                && session.unfinished().isPresent();
        return finishedFirst ? Optional.of(new Migrate(plan, run)) : Operation.super.conclude(session, run);
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        List<Difference> left = Status.after(plan, session);
        session.reporter.migrated(
                plan, session.cluster.survey(), session.cluster.running(), run.or(() -> resumed), left);
        session.reporter.differs(left);
    }
}
