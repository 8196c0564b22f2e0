package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.RevocationGaps;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Api;
import io.etcdtls.host.Script;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Replacement;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.MemberFolder;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Optional;

/**
 * Shuts one client out of every member, with every certificate that it has had.
 *
 * @param issued the folder with the operator's next pair, once that is made
 */
public record Revoke(Plan saved, String name, Optional<Replacement> issued) implements Operation {
    private static final String COMMAND = "certs revoke ";

    public Revoke(Plan saved, String name) {
        this(saved, name, Optional.empty());
    }

    /** The command that began this run. */
    static Revoke again(Plan plan, RunStart start) {
        return new Revoke(plan, start.command().replaceFirst(COMMAND, ""));
    }

    @Override
    public String command() {
        return COMMAND + name;
    }

    /** No application gets new files by this, and a host that was taken off the network must not hold it up. */
    @Override
    public Plan plan() {
        return saved.changed(draft -> draft.applications = List.of());
    }

    @Override
    public List<CertificateFolder> folders() {
        return issued.stream().map(Replacement::folder).toList();
    }

    private CertificateFolder folder() {
        return saved.certificates().folder();
    }

    private boolean isOperator() {
        return name.equals(ClientRecord.OPERATOR);
    }

    @Override
    public Proposal propose(Session session) {
        session.requireNoneUnfinished();
        Survey survey = session.cluster.survey();
        RevokedClient client = new RevokedClient(saved, name, session);
        ClientRecord revoked = client.certificates().revokedAt(session.workspace.now());
        Wanted observed = session.preflight.asObserved(saved).restoringFiles();
        // These are no checks that --ignore-check could lower: the command would report a revocation that is none.
        Audit gaps = new Audit(survey.readable().stream()
                .flatMap(node -> RevocationGaps.of(node, observed.from(node).client(), Finding.Severity.ERROR).stream())
                .toList());
        if (gaps.failed()) {
            return new Proposal.Refuse(gaps);
        }
        client.requireNobodyElse(revoked.revoked());
        RevocationList list = new Revocations(folder(), survey).all().plus(revoked.revoked());
        Judgement judged = session.preflight.judge(Revocations.revoking(observed, survey.readable(), list));
        if (!judged.audit().failed()) {
            Replacement replacement = issued.orElseGet(() -> replacement(session, revoked));
            if (!session.consent.dryRun() && isOperator() && issued.isEmpty()) {
                // The gate has to get in while the members stop taking the present pair.
                return new Proposal.Reconnect(new Revoke(saved, name, Optional.of(replacement)));
            }
            if (!session.consent.dryRun() && replacement.changesFiles()) {
                session.workspace.replaceAtTheEnd(replacement, session.preflight.issued());
            }
            noteOwnLists(session, judged);
        }
        return session.propose(
                RunKind.REVOKE,
                name + " is shut out with " + count(revoked) + ", and its open connections are cut.",
                judged,
                saved.certificates());
    }

    /** The folder without the pair. The operator gets a new one, where the folder can sign it. */
    private Replacement replacement(Session session, ClientRecord revoked) {
        Survey survey = session.cluster.survey();
        Optional<Certificate> present = folder().client().leaf().filter(leaf -> isOperator());
        boolean renews =
                present.isPresent() && !folder().paths().containsKey("client-cert") && Renewal.canSign(saved, survey);
        if (present.isPresent()
                && !renews
                && !present.get().commonName().isEmpty()
                && survey.rights().filter(Api.Rights::rbac).isPresent()
                && saved.connection().user().isEmpty()) {
            throw Failure.refused(
                    folder().path("client-cert", "").toString(),
                    "Under RBAC this run needs the pair that it would revoke, and no other can be issued in its place.",
                    "Get the CA's key into the folder, or give the plan a user and a password file.");
        }
        return new Replacement(
                folder(), name, revoked, Issuer.renewing(session.workspace.now()), session.consent.dryRun(), issuer -> {
                    if (renews) {
                        KubeadmSubjects.signer(survey, folder())
                                .ifPresentOrElse(
                                        borrowed -> issuer.issueSuccessors(List.of(), borrowed, present),
                                        () -> issuer.issueOperator(present));
                    }
                });
    }

    private static void noteOwnLists(Session session, Judgement judged) {
        for (Node node : judged.survey().readable()) {
            String own = node.settings().value(Settings.revocationKey(Side.CLIENT));
            if (!own.isEmpty()
                    && !MemberFolder.isOurRevocationList(own)
                    && judged.wanted().changed().contains(node.name())) {
                session.reporter.notice(node.name() + " keeps the serial numbers that " + own
                        + " has now, and will no longer read that file.");
            }
        }
    }

    private static String count(ClientRecord record) {
        int count = record.revoked().serials().size();
        return count + (count == 1 ? " certificate" : " certificates");
    }

    @Override
    public Exit refusedPartWay() {
        return Exit.NEEDS_OPERATOR;
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        if (session.consent.dryRun()) {
            session.reporter.result("No member has to change for " + name + ".");
            return;
        }
        ClientRecord revoked = ClientRecord.of(folder()).about(name);
        String proof = new RevokedClient(saved, name, session).proof(revoked.revoked());
        session.reporter.result((run.isPresent() ? "\nDone. " : "No member had to change. ") + name
                + " is revoked, with " + count(revoked) + ". " + proof);
        if (!isOperator()) {
            session.reporter.result("To let it in again with a new key: etcdtls certs issue " + saved.options()
                    + " --client " + Script.word(name));
        } else if (folder().client()
                .leaf()
                .filter(leaf -> !revoked.revoked().has(leaf))
                .isPresent()) {
            session.reporter.result("Your new pair is " + folder().path("client-cert", "") + ".");
        }
        session.reporter.differs(Status.after(saved, session));
    }
}
