package io.etcdtls.command;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.CaMaker;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The first stage of a change of CA as a run of its own: the members trust both CAs, and still show the old one. So
 * whoever has to know the new CA can learn of it first.
 *
 * @param forClients whether that is every client, because nothing can be cross-signed. Otherwise it is a kube-apiserver.
 */
record TrustFirst(Rotate rotation, boolean forClients) implements Operation {
    @Override
    public String command() {
        return rotation.command();
    }

    @Override
    public Plan plan() {
        return rotation.plan();
    }

    @Override
    public List<CertificateFolder> folders() {
        return rotation.folders();
    }

    @Override
    public Proposal propose(Session session) {
        Plan.Certificates next = rotation.supplied().orElseThrow();
        Survey survey = session.cluster.survey();
        Judgement judged = session.preflight.judge(session.preflight
                .asObserved(plan())
                .replacing(survey, session.preflight.supply(next))
                .keepingPairs(survey));
        String summary = "The members trust the CA in " + next.folder().folder()
                + " beside the present one, and keep their certificates.";
        if (!forClients) {
            session.reporter.notice(
                    "This run only adds the new CA to the CA files. kube-apiserver has to be restarted before the rest.");
            // A CA that was made in the plan's folder has no other place to wait in.
            return plan().certificates().folder().isAt(next.folder().folder())
                    ? session.propose(RunKind.TRUST_NEW_CA, summary, judged, next)
                    : session.propose(RunKind.ROTATE, summary, judged, plan().certificates());
        }
        session.workspace.writeAuthorities(bundle(), List.of(), true);
        // With the first stage behind it, the same command again must not pass for a rotation that is done.
        if (judged.schedule().steps().isEmpty()
                && plan().certificates().folder().isAt(next.folder().folder())) {
            judged = judged.with(judged.audit()
                    .plus(List.of(new Finding(
                            FindingId.TLS_CLIENT,
                            Finding.Severity.ERROR,
                            "",
                            next.folder().folder().toString(),
                            "The members would show a new CA that nothing cross-signs, so a client that trusts only the old CA would refuse them.",
                            "Give every client both CAs, and then run: " + goOn()))));
        } else {
            session.reporter.notice(
                    "Without the old CA's key nothing can be cross-signed, so this run stops before the members show the new CA."
                            + CaMaker.of(plan().certificates().folder().folder())
                                    .map(maker -> " That CA was made by " + maker + ".")
                                    .orElse(""));
        }
        return session.propose(RunKind.TRUST_NEW_CA, summary, judged, next);
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        return forClients
                ? Operation.super.conclude(session, run)
                : run.filter(RunSummary::finished).map(finished -> rotation);
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        if (!session.consent.dryRun()) {
            List<Certificate> present = session.cluster.survey().readable().stream()
                    .flatMap(node -> node.runtime().credentials(Side.CLIENT).authorities().stream())
                    .toList();
            List<Certificate> planned =
                    plan().certificates().folder().read("ca", "").certificates();
            List<Certificate> next =
                    session.preflight.supply(rotation.supplied().orElseThrow()).clientAuthorities();
            session.workspace.writeAuthorities(
                    bundle(), Authorities.union(next, present.isEmpty() ? planned : present), false);
            session.reporter.wrote(bundle());
            session.reporter.result(
                    "\nThe members accept both CAs, and still show certificates of the old one. Give every client "
                            + bundle() + ", which holds both. Then go on with:");
            session.reporter.command(goOn());
        }
    }

    private Path bundle() {
        Path file = plan().file();
        return file.resolveSibling(file.getFileName() + ".both-cas.pem");
    }

    private String goOn() {
        return goOn(plan(), rotation.supplied().orElseThrow().folder());
    }

    static String goOn(Plan plan, CertificateFolder next) {
        return "etcdtls rotate " + plan.options() + " --certs "
                + Script.word(next.folder().toString()) + " --ignore-check " + FindingId.TLS_CLIENT.id();
    }
}
