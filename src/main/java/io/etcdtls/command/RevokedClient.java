package io.etcdtls.command;

import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.Admissions;
import io.etcdtls.survey.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The client of a revocation: which certificates it has had, and whether the members now refuse them. */
record RevokedClient(Plan plan, String name, Session session) {
    private CertificateFolder folder() {
        return plan.certificates().folder();
    }

    /** Every certificate that it is known to have had. */
    ClientRecord certificates() {
        ClientRecord known = ClientRecord.withFiles(folder());
        ClientRecord own =
                known.plus(pairs().stream().map(ClientRecord.Entry::of)).about(name);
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
    private List<Application> pairs() {
        List<Application> found = new ArrayList<>(ClientRecord.pairs(folder()));
        session.searchEarlierFolders(plan, name, earlier -> found.addAll(ClientRecord.pairs(earlier)));
        found.removeIf(client -> !client.name().equals(name));
        List<PlannedApplication> entry = plan.applications().stream()
                .filter(listed -> listed.name().equals(name))
                .toList();
        if (!entry.isEmpty()) {
            ClientRecord known = ClientRecord.withFiles(folder());
            for (DeployedClient client :
                    session.cluster.deployedClients(Optional.of(plan.changed(draft -> draft.applications = entry)))) {
                if (client.planned() && client.files().chain().isEmpty()) {
                    session.reporter.notice("The certificate of " + name + " on " + client.host()
                            + " was not read, so only the folder says which it has.");
                } else if (client.planned()) {
                    Application deployed =
                            new Application(name, client.files().pair().orElseThrow());
                    // The host may be in other hands, and must not get somebody else revoked or keep this from running.
                    RevocationList serial = RevocationList.of(
                            Stream.of(ClientRecord.Entry.of(deployed).serial()));
                    if (inUse(serial).isEmpty()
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
    void requireNobodyElse(RevocationList list) {
        inUse(list)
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
                            "Replace that certificate first: etcdtls rotate " + plan.options());
                });
    }

    /** The member that depends on a listed certificate. */
    private Optional<String> inUse(RevocationList list) {
        return session.cluster.survey().readable().stream()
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

    /** Shows each of its revoked pairs to every port, and says what came of it. It throws a {@link Failure} unless all refuse. */
    String proof(RevocationList revoked) {
        Collection<Pair> pairs = pairs().stream()
                .filter(client ->
                        client.pair().defects().isEmpty() && client.pair().usable() && revoked.has(client.leaf()))
                .map(Application::pair)
                .collect(Collectors.toMap(Pair::chain, pair -> pair, (one, same) -> one))
                .values();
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
                    "Run etcdtls audit " + plan.options() + " for the cause, and then: etcdtls certs revoke "
                            + plan.options() + " " + Script.word(name));
        }
        return ports.isEmpty()
                ? "None of its keys is at hand, so no handshake could prove that."
                : "All " + ports.size() + " TLS ports refused a handshake with each of its keys that is at hand ("
                        + pairs.size() + ").";
    }
}
