package io.etcdtls.clients;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.survey.ClientList;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Impact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds the callers that a change shuts out against the clients that were seen. The canary is the second line.
 *
 * @param consented the kinds of caller that the command itself tells us to shut out
 * @param watched the members on which a canary will undo the run if a handshake is refused
 */
public record LockOuts(Impact impact, Set<Caller.Kind> consented, Set<String> watched) {
    /** With no canary to fall back on, as in an undo. */
    public LockOuts(Impact impact, Set<Caller.Kind> consented) {
        this(impact, consented, Set.of());
    }

    /** The finding that guards these callers, and whose waiver is the operator's word for them. */
    public static FindingId guard(Caller.Kind kind) {
        if (kind == Caller.Kind.AT_THE_OLD_ADDRESS) {
            return FindingId.ADDRESS_CLIENT;
        }
        return kind == Caller.Kind.PLAINTEXT ? FindingId.PLAINTEXT_CLIENT : FindingId.TLS_CLIENT;
    }

    public static boolean isGuard(String check) {
        return Stream.of(Caller.Kind.values()).anyMatch(kind -> guard(kind).id().equals(check));
    }

    /** Whether somebody may be shut out without the operator's word. */
    public boolean unasked(Set<String> lowered) {
        return impact.lost().stream()
                .map(Caller::kind)
                .anyMatch(kind -> kind != Caller.Kind.SCRAPER
                        && !consented.contains(kind)
                        && !lowered.contains(guard(kind).id()));
    }

    public boolean asked() {
        return consented.stream().anyMatch(impact::loses);
    }

    public List<Finding> findings(ClientList seen) {
        List<Finding> findings = new ArrayList<>();
        for (ClientList.Client client : seen.clients()) {
            // The word for TLS clients does not cover Kubernetes, which would be down until somebody edits its flags.
            boolean apiServer = client.process()
                    .filter(process -> process.name().equals("kube-apiserver"))
                    .isPresent();
            lost(client, seen)
                    .filter(caller -> !consented.contains(caller.kind()) || (apiServer && caller.visible()))
                    .findFirst()
                    .ifPresent(caller -> findings.add(finding(client, caller, seen)));
        }
        FindingId id = impact.loses(Caller.Kind.PLAINTEXT) ? FindingId.PLAINTEXT_CLIENT : FindingId.TLS_CLIENT;
        seen.gaps()
                .forEach(gap -> findings.add(new Finding(
                        id, Finding.Severity.WARNING, gap.member(), gap.member(), gap.reason(), gap.remedy())));
        return findings;
    }

    /** Names those whom the command was told to shut out. */
    public String notice(ClientList seen) {
        List<String> clients = seen.clients().stream()
                .filter(client -> lost(client, seen).anyMatch(caller -> consented.contains(caller.kind())))
                .map(ClientList.Client::describe)
                .distinct()
                .toList();
        String named = clients.isEmpty()
                ? "None was seen just now."
                : "These may be affected: " + String.join("; ", clients) + ".";
        return (impact.loses(Caller.Kind.TLS)
                        ? "Every client that uses TLS will be cut off until it is moved to http. "
                        : "Every client needs the new CA and a pair from it, and TLS hides whether one has them. ")
                + named;
    }

    /** The clients that have to move off plaintext first. */
    public ClientList onPlaintext(ClientList seen) {
        return new ClientList(
                seen.clients().stream()
                        .filter(client -> lost(client, seen).anyMatch(caller -> caller.kind() == Caller.Kind.PLAINTEXT))
                        .toList(),
                seen.gaps(),
                seen.watched());
    }

    /** The lost callers that this client may be, plaintext first. The run moves a deployment's own health checks itself. */
    private Stream<Caller> lost(ClientList.Client client, ClientList seen) {
        return impact.lost().stream()
                .filter(caller -> caller.kind() != Caller.Kind.SCRAPER
                        && !client.mayBeProbe()
                        && caller.member().equals(client.member())
                        && caller.listener().covers(client.dialled()))
                .filter(caller -> seen.mayUse(client, caller.listener().scheme()))
                .sorted(Comparator.comparing(Caller::lostToPolicy).thenComparing(Caller::kind));
    }

    private Finding finding(ClientList.Client client, Caller caller, ClientList seen) {
        FindingId id = guard(caller.kind());
        String port = client.dialled().authority();
        String waiver = "add --ignore-check " + id.id() + ".";
        // To refuse here would stop every hardening of a cluster that is in use. The restart makes each client shake
        // hands anew.
        if (caller.lostToPolicy() && watched.contains(caller.member())) {
            return new Finding(
                    id,
                    Finding.Severity.WARNING,
                    client.member(),
                    client.describe(),
                    "This client may use TLS on " + port + ". The run locks out a client " + caller.kind().clause
                            + ", and only its next handshake tells whether this is one.",
                    "Nothing, if it fits the new settings. If a member rejects it, the canary names it and undoes the run.");
        }
        String message;
        String remedy;
        if (caller.kind() == Caller.Kind.AT_THE_OLD_ADDRESS) {
            message = "This client dials " + port + ", where the member will no longer listen.";
            remedy = "Give it the new address too, or other members to fall back on, and then " + waiver;
        } else if (client.unknown()) {
            ClientList.Gap doubt = seen.doubt(client.member());
            message = "This client may use " + caller.listener().scheme() + " on " + port
                    + ", and would then be locked out. " + doubt.reason();
            remedy = doubt.remedy() + " If you know that it is safe, " + waiver;
        } else if (caller.kind() == Caller.Kind.PLAINTEXT) {
            message = "This client uses plaintext on " + port + ", and closing that would lock it out.";
            remedy =
                    "Move it to TLS while both schemes are served, and run this again. etcdtls clients shows who is left.";
        } else if (caller.kind() == Caller.Kind.TLS) {
            message = "This client uses TLS on " + port + ", and taking that away would lock it out.";
            remedy = "Move it to http first. To cut it off all the same, " + waiver;
        } else {
            message = "This client uses TLS on " + port + ". The run locks out a client " + caller.kind().clause
                    + ", and TLS hides whether this is one.";
            remedy = (caller.lostToPolicy()
                            ? "Make sure that it fits the settings that will hold afterwards"
                            : "Give it the CA and a pair that will hold afterwards")
                    + ", and then " + waiver;
        }
        return new Finding(id, Finding.Severity.ERROR, client.member(), client.describe(), message, remedy);
    }
}
