package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.audit.Judge;
import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.certificates.NameReissue;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Judges a migration, with the certificates that it has to issue. Those stay in memory until they are saved.
 *
 * @param loosens see {@link GoalChange#loosens}
 * @param proposedAt present if a run may follow. Only then are pairs that are in use really replaced.
 */
record MigrationPreflight(
        Preflight preflight, Plan plan, boolean dryRun, boolean loosens, Optional<Instant> proposedAt) {
    Judgement judge() {
        CertificateFolder folder = plan.certificates().folder();
        Wanted wanted = wanted(plan.certificates());
        if (!plan.certificates().issue()) {
            return withNames(wanted);
        }
        FolderOwner.require(folder, survey());
        if (survey().readable().stream().noneMatch(node -> lacksCertificates(wanted, node, plan.goal()))) {
            return withNames(wanted);
        }
        // The names come from the survey, and an outside CA keeps what it signs, so all else has to be sound first.
        Judgement unissued = preflight.check(standIns(new NameReissue(survey(), plan.certificates(), wanted)));
        Audit audit =
                Judge.of(unissued.survey(), wanted, Optional.empty(), Cure.NONE).excusing(unissued.audit());
        if (audit.failed()) {
            return unissued.with(audit);
        }
        CertificateFolder filled = preflight.issue(folder, plan.addressing(), dryRun, false);
        return withNames(wanted(new Plan.Certificates(filled, true, false)));
    }

    private Survey survey() {
        return preflight.cluster().survey();
    }

    private Wanted wanted(Plan.Certificates certificates) {
        List<Node> nodes = survey().readable();
        Wanted planned = preflight
                .asObserved(plan)
                .restoringFiles()
                .securing(survey(), nodes, plan.goal(), preflight.supply(certificates), loosens)
                .addressed(nodes, plan.addressing())
                .setting(nodes, plan.settings());
        return new Revocations(plan.certificates().folder(), survey()).upheldIn(planned);
    }

    private Wanted standIns(NameReissue reissue) {
        return reissue.issue(proposedAt.orElseGet(Instant::now), true).wanted();
    }

    /** Judges with the planned names and addresses in the certificates. Stand-ins come first, so that a refusal costs no signature. */
    private Judgement withNames(Wanted wanted) {
        NameReissue reissue = new NameReissue(survey(), plan.certificates(), wanted);
        Judgement judged = preflight.judge(standIns(reissue));
        if (!judged.audit().failed()) {
            judged = judged.with(judged.audit()
                    .plus(unroutable(wanted))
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
    private List<Finding> unroutable(Wanted wanted) {
        return survey().readable().stream()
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
}
