package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.RevocationGaps;
import io.etcdtls.certificates.DeployedClient;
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
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Replacement;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.Admissions;
import io.etcdtls.survey.MemberFolder;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        ClientRecord revoked = certificates(session).revokedAt(session.workspace.now());
        Wanted observed = session.preflight.asObserved(saved).restoringFiles();
        // These are no checks that --ignore-check could lower: the command would report a revocation that is none.
        Audit gaps = new Audit(survey.readable().stream()
                .flatMap(node -> RevocationGaps.of(node, observed.from(node).client(), Finding.Severity.ERROR).stream())
                .toList());
        if (gaps.failed()) {
            return new Proposal.Refuse(gaps);
        }
        requireNobodyElse(survey, revoked.revoked());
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

    /** Every certificate that it is known to have had. */
    private ClientRecord certificates(Session session) {
        ClientRecord known = ClientRecord.withFiles(folder());
        ClientRecord own =
                known.plus(pairs(session).stream().map(ClientRecord.Entry::of)).about(name);
        if (session.cluster.survey().node(name).isPresent() || name.matches("(peer-|root-)?ca|.*-peer")) {
            throw Failure.invalid(
                    name,
                    "This is a member or a CA, and a revocation list cannot shut one out.",
                    "Follow docs/leaked-key.md.");
        }
        if (own.entries().isEmpty()) {
            throw Failure.invalid(
                    name,
                    folder().folder() + " knows no client of this name. It knows: "
                            + known.entries().stream()
                                    .map(ClientRecord.Entry::name)
                                    .distinct()
                                    .sorted()
                                    .reduce((some, next) -> some + ", " + next)
                                    .orElse("none")
                            + ".",
                    "Name one of those. To revoke a certificate from elsewhere, first copy it into the folder as NAME.pem.");
        }
        return own;
    }

    /** Its pairs that are at hand: in the folder, below it, in folders that the plan has named, and on its hosts. */
    private List<Application> pairs(Session session) {
        List<Application> found = new ArrayList<>(ClientRecord.pairs(folder()));
        session.searchEarlierFolders(saved, name, earlier -> found.addAll(ClientRecord.pairs(earlier)));
        found.removeIf(client -> !client.name().equals(name));
        List<PlannedApplication> entry = saved.applications().stream()
                .filter(listed -> listed.name().equals(name))
                .toList();
        if (!entry.isEmpty()) {
            ClientRecord known = ClientRecord.withFiles(folder());
            for (DeployedClient client :
                    session.cluster.deployedClients(Optional.of(saved.changed(draft -> draft.applications = entry)))) {
                if (client.planned() && client.files().chain().isEmpty()) {
                    session.reporter.notice("The certificate of " + name + " on " + client.host()
                            + " was not read, so only the folder says which it has.");
                } else if (client.planned()) {
                    Application deployed =
                            new Application(name, client.files().pair().orElseThrow());
                    // The host may be in other hands, and must not get somebody else revoked or keep this from running.
                    RevocationList serial = RevocationList.of(
                            Stream.of(ClientRecord.Entry.of(deployed).serial()));
                    if (inUse(session.cluster.survey(), serial).isEmpty()
                            && known.entries().stream()
                                    .noneMatch(other -> !other.name().equals(name)
                                            && serial.serials().contains(other.serial()))) {
                        found.add(deployed);
                    }
                }
            }
        }
        return found;
    }

    /** etcd compares serial numbers alone. With its own listed, a member's JSON gateway fails, or its peers refuse it. */
    private void requireNobodyElse(Survey survey, RevocationList list) {
        inUse(survey, list)
                .or(() -> Application.in(folder(), List.of()).stream()
                        .filter(other -> !other.name().equals(name)
                                && list.listed(other.pair()).isPresent())
                        .map(Application::name)
                        .findFirst())
                .ifPresent(user -> {
                    throw Failure.refused(
                            name,
                            "A certificate that " + user
                                    + " uses has the same serial number, so the list would shut that out too.",
                            "Replace that certificate first: etcdtls rotate " + saved.options());
                });
    }

    /** The member that depends on a listed certificate. */
    private static Optional<String> inUse(Survey survey, RevocationList list) {
        return survey.readable().stream()
                .filter(node -> Stream.of(
                                Stream.of(Side.values())
                                        .map(node.runtime()::credentials)
                                        .flatMap(
                                                own -> Stream.concat(own.chain().stream(), own.authorities().stream())),
                                node.runtime().dialPair().stream().flatMap(pair -> pair.chain().stream()),
                                node.kubeadm().stream()
                                        .flatMap(files -> files.clients().values().stream())
                                        .flatMap(pair -> pair.chain().stream()))
                        .flatMap(certificates -> certificates)
                        .anyMatch(list::has))
                .map(Node::name)
                .findFirst();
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
        String proof = proof(
                session,
                pairs(session).stream()
                        .filter(client -> client.pair().defects().isEmpty()
                                && client.pair().usable()
                                && revoked.revoked().has(client.leaf()))
                        .map(Application::pair)
                        .collect(Collectors.toMap(Pair::chain, pair -> pair, (one, same) -> one))
                        .values());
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

    /** Shows each pair to every port, and says what came of it. It throws a {@link Failure} unless all refuse. */
    private String proof(Session session, Collection<Pair> pairs) {
        Set<String> ports = new TreeSet<>();
        Set<String> faults = new TreeSet<>();
        for (Node node : session.cluster.survey().readable()) {
            pairs.forEach(pair -> session.cluster.admits(node, pair).forEach((url, verdict) -> {
                ports.add(node.name() + " " + url);
                if (verdict != Admissions.Verdict.TURNED_AWAY) {
                    faults.add(node.name()
                            + (verdict == Admissions.Verdict.LET_IN ? " still lets it in on " : " gave no answer on ")
                            + url);
                }
            }));
        }
        if (!faults.isEmpty()) {
            throw Failure.refused(
                    name,
                    "The members have the list, but " + String.join(", and ", faults) + ".",
                    "Run etcdtls audit " + saved.options() + " for the cause, and then: etcdtls certs revoke "
                            + saved.options() + " " + Script.word(name));
        }
        return ports.isEmpty()
                ? "None of its keys is at hand, so no handshake could prove that."
                : "All " + ports.size() + " TLS ports refused a handshake with each of its keys that is at hand ("
                        + pairs.size() + ").";
    }
}
