package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.CertificateTerm;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.CaMaker;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.RescuePlanner;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What a rescue tells the operator: what it will do, why it refuses, and what is left afterwards.
 *
 * @param certificates what the members get
 */
record RescueAdvice(Plan plan, Plan.Certificates certificates, boolean newCa, boolean hasPlanFile) {
    static String describe(RescuePlanner.Order order, Survey survey) {
        return switch (order) {
            case SWAP ->
                "Certificates have expired. The running members get new ones with no restart, and are checked after that.";
            case ONE_AT_A_TIME -> "Quorum stands, so members are repaired one at a time.";
            case ALL_AT_ONCE ->
                RescuePlanner.hasQuorum(survey)
                        ? "Certificates have expired and etcd has to restart, so every member is repaired at once."
                        : survey.membership().isPresent()
                                ? "Quorum is lost, so every member is repaired at once."
                                : "Quorum is lost and no peer port can be read. Every member gets sound certificates first; listeners are matched to the member list after that.";
        };
    }

    /** Not one of the audit's checks, so that --ignore-check cannot lower it. */
    static Audit unproved(Survey survey) {
        return new Audit(survey.nodes().stream()
                .filter(node -> !node.health().serving())
                .map(
                        node -> new Finding(
                                FindingId.QUORUM,
                                Finding.Severity.ERROR,
                                node.name(),
                                node.location().host(),
                                "Nothing proves that quorum stands, or that it is lost. Of this member: "
                                        + node.health().problem().replaceFirst("\\.$", "") + ".",
                                node.problem()
                                        .map(Failure::remedy)
                                        .orElse(
                                                "Pass what it accepts: --cert and --key, or --user and --password-file. If the cluster is of no use as it is, stop etcd on its hosts and run rescue again.")))
                .toList());
    }

    /**
     * Not one of the audit's checks either, so that only --allow-downtime gives this consent. The plan's key of that name
     * does not: it is written once, for a small cluster or a lone kube-apiserver, and this stops three voters or more.
     */
    Audit downtime() {
        return new Audit(List.of(new Finding(
                FindingId.QUORUM,
                Finding.Severity.ERROR,
                "",
                "--allow-downtime",
                "Certificates have expired, and the cluster may still serve on its open connections. "
                        + (newCa ? "etcd reads a new CA" : "These members read the new files")
                        + " only at start, so all of them have to restart together, which stops the cluster until they are back.",
                "Accept that by running this command again with --allow-downtime.")));
    }

    /** The usual remedy for an expired certificate is this very command, so here it has to say what the command lacks. */
    Audit withoutCircles(Audit audit, Survey survey, Supply supply, Instant now) {
        List<CertificateTerm> terms = new ArrayList<>(new EndDates(plan, survey).ofMembers(supply));
        supply.client()
                .flatMap(pair -> CertificateTerm.of("client", pair, supply.clientAuthorities()))
                .ifPresent(terms::add);
        if (terms.stream().noneMatch(term -> term.end().isBefore(now))) {
            return audit;
        }
        boolean caEnded = EndDates.caEndingBefore(now, terms).isPresent();
        String remedy = !certificates.equals(plan.certificates()) || newCa
                ? "Name a folder of valid certificates with --certs. Or leave --certs out, and the rescue issues them."
                : caEnded
                        ? "Replace the CA: run this command again with --new-ca --allow-downtime."
                        : "The rescue cannot renew it here. "
                                + CaMaker.whereToGetTheKey(certificates.folder().folder())
                                + " Or name valid certificates from the same CA with --certs, or have that CA sign with --sign-command.";
        return new Audit(audit.findings().stream()
                .map(finding -> finding.error() && finding.id() == FindingId.CERT_VALIDITY
                        ? finding.withRemedy(remedy)
                        : finding)
                .toList());
    }

    String allButTheAbsent(Survey survey) {
        Survey reached = survey.reached();
        String hosts = survey.nodes().stream()
                .map(node -> " " + node.location().option())
                .collect(Collectors.joining());
        return "\n" + reached.nodes().stream().map(Node::name).collect(Collectors.joining(" and "))
                + " serve, and the links between them work."
                + survey.membership().stream()
                        .flatMap(list -> list.members().stream())
                        .filter(member -> reached.node(member.name()).isEmpty())
                        .map(member -> "\n" + member.label()
                                + " was not reached, and is still a member. If it is gone for good: etcdctl member remove "
                                + member.id())
                        .collect(Collectors.joining())
                + "\nOnce every host answers: etcdtls rescue" + hosts + " --certs "
                + Script.word(certificates.folder().folder().toString()) + (newCa ? " --new-ca" : "");
    }

    void reportRescued(Session session, List<Run> all) {
        new Applications(Renewal.before(plan, all.stream()), session.cluster.survey())
                .toHandOut(certificates.folder())
                .ifPresent(session.reporter::result);
        List<Difference> left = hasPlanFile ? Status.after(plan, session) : List.of();
        session.reporter.result(rescued()
                + (left.isEmpty() ? "\nNext: etcdtls " + (hasPlanFile ? "status " + plan.options() : toPlan()) : ""));
        session.reporter.differs(left);
    }

    private String toPlan() {
        return "plan " + plan.members().get(0).option() + " --certs "
                + Script.word(certificates.folder().folder().toString()) + " --out plan.yaml";
    }

    private String rescued() {
        return "\nThe cluster is whole again: every member serves and every link works.\nAny data folders that were copied aside are on the hosts, under "
                + plan.stateFolder()
                + (newCa
                        ? (plan.applications().isEmpty()
                                        ? ".\nEvery client"
                                        : ".\nAny client that the plan does not list")
                                + " needs the new CA and a pair from it"
                        : "")
                + ".";
    }
}
