package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.CertificateOwner;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.CertificateTerm;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.pki.CaMaker;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** How the certificates in use differ from what a plan wants: its CA and no other, and none that ends soon. */
record CertificateDifferences(Plan plan, Preflight preflight, RunHistory history, Workspace workspace) {

    /** Only a rescue helps then, since no gate can pass. */
    Optional<Difference> expired() {
        Survey survey = survey();
        List<Node> ended = survey.readable().stream().filter(Node::expired).toList();
        if (ended.isEmpty()) {
            return Optional.empty();
        }
        Optional<Certificate> authority = EndDates.caEndingBefore(workspace.now(), new EndDates(plan, survey).all());
        String names = ended.stream().map(Node::name).collect(Collectors.joining(", "));
        return Optional.of(authority
                .map(ca -> newCa(
                        "The CA " + ca.subject() + " expired on " + ca.notAfter() + ".", "rescue", " --allow-downtime"))
                .orElseGet(() -> renewal(
                        "The certificates of " + names + " have expired.",
                        "rescue",
                        Rescue.needsDowntime(survey) ? " --allow-downtime" : "")));
    }

    /** The members show certificates that are not from the plan's CA, or have replaced its expired ones. */
    Optional<Difference> otherFolder() {
        CertificateFolder named = plan.certificates().folder();
        if (issued(plan.certificates())) {
            return overtaken(named);
        }
        OutdatedPlan outdated = new OutdatedPlan(plan, preflight, history, workspace);
        if (outdated.awaitsLeaves()) {
            return Optional.of(new Difference(
                    "The members trust the new CA, and still show certificates of the old one. Give every client both CAs before you go on.",
                    Optional.of(TrustFirst.goOn(plan, named) + Differences.downtime(plan, survey()))));
        }
        if (outdated.mostShowItsCa()) {
            List<String> few = outdated.stragglers().stream().map(Node::name).toList();
            String behind = "The certificates of " + String.join(", ", few)
                    + " are not from the plan's CA, as the other members' are.";
            return Optional.of(
                    few.stream().allMatch(name -> named.has("cert", name))
                            ? new Difference(
                                    behind,
                                    Optional.of("etcdtls rotate " + plan.options() + " --certs "
                                            + Script.word(named.folder().toString())))
                            : renewal(behind, "rotate", ""));
        }
        // The plan's CA may have been replaced for a reason, so no command that goes back to it is named.
        String text = "The plan names " + named.folder()
                + ", whose CA has not issued the certificates that the members show.";
        return Optional.of(workspace.foldersBeside(plan).stream()
                .filter(folder -> issued(new Plan.Certificates(folder, false, false))
                        && survey().readable().stream().allMatch(node -> folder.has("cert", node.name())))
                // Renewals share a CA, and the folder with the very leaves that are in use has the applications'
                // present pairs.
                .max(Comparator.comparing(this::holdsLeavesInUse))
                .map(folder -> pointAt(folder, text))
                .orElseGet(() -> new Difference(
                        text + " Name the folder that they are from: " + PlanMembers.command(plan) + " --certs DIR",
                        Optional.empty())));
    }

    /** A rescue without the plan may have used another folder, and the plan cannot learn of it. */
    private Optional<Difference> overtaken(CertificateFolder named) {
        boolean expired = survey().readable().stream()
                .flatMap(node -> named.credentials(node.name(), Side.PEER).pair().flatMap(Pair::leaf).stream())
                .anyMatch(leaf -> leaf.notAfter().isBefore(workspace.now()));
        return expired
                ? workspace.foldersBeside(plan).stream()
                        .filter(folder -> !folder.isAt(named.folder()) && holdsLeavesInUse(folder))
                        .findFirst()
                        .map(folder -> pointAt(
                                folder,
                                "The plan names " + named.folder()
                                        + ", whose certificates have expired, and the members show newer ones."))
                : Optional.empty();
    }

    private Difference pointAt(CertificateFolder folder, String text) {
        return new Difference(
                text + " They are from " + folder.folder() + ".",
                Optional.of(PlanMembers.command(plan) + " --certs "
                        + Script.word(folder.folder().toString())));
    }

    private boolean holdsLeavesInUse(CertificateFolder folder) {
        return survey().readable().stream()
                .anyMatch(node -> node.runtime()
                        .credentials(Side.PEER)
                        .pair()
                        .flatMap(Pair::leaf)
                        .filter(folder.credentials(node.name(), Side.PEER).chain()::contains)
                        .isPresent());
    }

    private boolean issued(Plan.Certificates certificates) {
        Survey survey = survey();
        Supply supply = preflight.supply(certificates);
        // Certificates that no port depends on yet are a migration's to replace.
        return survey.readable().stream()
                .filter(node -> plan.goal().sides().stream().noneMatch(side -> survey.insecure(node, side)))
                .allMatch(supply::issued);
    }

    List<Difference> inUse(Audit audit) {
        Survey survey = survey();
        List<Difference> found = new ArrayList<>();
        audit.findings().stream()
                .filter(finding -> finding.id() == FindingId.CA_OLD_TRUSTED)
                .findFirst()
                .ifPresent(old -> found.add(new Difference(
                        "The members still trust the CA " + old.where() + " beside the plan's. Give "
                                + (plan.applications().isEmpty()
                                        ? "every client "
                                        : "any client that the plan does not list ")
                                + plan.certificates().folder().path("ca", "")
                                + " and a pair from that CA before you drop the other.",
                        Optional.of("etcdtls rotate " + plan.options() + " --drop-old-ca"
                                + Differences.downtime(plan, survey)))));
        List<CertificateTerm> terms = survey.usesTls() ? new EndDates(plan, survey).all() : List.of();
        EndDates.caEndingBefore(workspace.now().plus(Verifier.SOON), terms)
                .map(ca -> newCa(EndDates.limitsRenewals(ca), "rotate", Differences.downtime(plan, survey)))
                .or(() -> terms.stream()
                        .filter(this::due)
                        .min(Comparator.comparing(CertificateTerm::end))
                        .map(term -> renewal(
                                "A certificate " + (term.end().isBefore(workspace.now()) ? "expired" : "ends") + " on "
                                        + term.end() + ": " + term.name() + ".",
                                "rotate",
                                survey.readable().stream().allMatch(node -> node.has(Feature.RELOADS_LEAF_PAIRS))
                                        ? ""
                                        : Differences.downtime(plan, survey))))
                .ifPresent(found::add);
        return found;
    }

    /** An outside CA may grant less than 30 days, and no renewal would end that. Its leaves are due in their last third. */
    private boolean due(CertificateTerm term) {
        Duration third = Duration.between(term.leaf().notBefore(), term.leaf().notAfter())
                .dividedBy(3);
        Duration notice = plan.certificates().folder().signer().isPresent() && third.compareTo(Verifier.SOON) < 0
                ? third
                : Verifier.SOON;
        return term.end().isBefore(workspace.now().plus(notice));
    }

    private Difference renewal(String text, String verb, String flags) {
        return advised(text, verb, flags, Renewal.canSign(plan, survey()));
    }

    /** A CA whose key we never had is somebody else's, and leaving it is not ours to advise. */
    private Difference newCa(String text, String verb, String flags) {
        boolean ours = Renewal.canSign(plan, survey())
                && plan.certificates().folder().signer().isEmpty();
        return advised(text, verb, " --new-ca" + flags, ours);
    }

    private Difference advised(String text, String verb, String flags, boolean canIssue) {
        Optional<String> owners = survey().readable().stream()
                .flatMap(node -> CertificateOwner.advice(node).stream())
                .findFirst();
        if (owners.isPresent()) {
            return new Difference(text + " " + owners.get(), Optional.empty());
        }
        if (canIssue) {
            return new Difference(text, Optional.of("etcdtls " + verb + " " + plan.options() + flags));
        }
        CertificateFolder folder = plan.certificates().folder();
        if (folder.signer().isEmpty()
                && (plan.certificates().issue() || CaMaker.of(folder.folder()).isPresent())) {
            return new Difference(text + " " + CaMaker.whereToGetTheKey(folder.folder()), Optional.empty());
        }
        return new Difference(
                text + " Get new certificates from your CA, and then run: etcdtls " + verb + " " + plan.options()
                        + " --certs DIR",
                Optional.empty());
    }

    private Survey survey() {
        return preflight.cluster().survey();
    }
}
