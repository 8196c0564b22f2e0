package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.ClientList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Looks for clients that a run would lock out, before anything restarts. The canary is the second line. */
final class RemainingClients {
    private RemainingClients() {}

    /** The audit, with whoever still uses the plaintext that these steps close. */
    static Audit beforeClosing(Session session, Plan plan, Audit audit, Schedule schedule) {
        if (plan.canary().isZero()
                || session.preflight.waivers().lowered().contains(FindingId.PLAINTEXT_CLIENT.id())
                || schedule.steps().stream().noneMatch(step -> step.canary() == Step.Canary.PLAINTEXT)) {
            return audit;
        }
        session.reporter.notice("Looking for plaintext clients for " + Durations.format(plan.canary()) + ".");
        ClientList seen = session.clients(plan.canary());
        List<Finding> findings = new ArrayList<>(audit.findings());
        for (ClientList.Client client : seen.clients()) {
            if (losesPlaintext(client, schedule)) {
                finding(client, seen).ifPresent(findings::add);
            }
        }
        seen.gaps()
                .forEach(gap -> findings.add(new Finding(
                        FindingId.PLAINTEXT_CLIENT,
                        Finding.Severity.WARNING,
                        gap.member(),
                        gap.member(),
                        gap.reason(),
                        gap.remedy())));
        Audit withClients = new Audit(findings);
        if (withClients.failed()) {
            ClientList losing = new ClientList(
                    seen.clients().stream()
                            .filter(client -> losesPlaintext(client, schedule))
                            .toList(),
                    seen.gaps(),
                    seen.watched());
            session.cluster
                    .changesFor(losing, plan.certificates().folder())
                    .forEach(change -> session.reporter.result(String.join("\n", change.lines()) + "\n"));
        }
        return withClients;
    }

    /** A TLS handshake hides the client's certificate, so all that can be said is who speaks TLS. */
    static void beforeDroppingACa(Session session, Plan plan, Schedule schedule) {
        if (schedule.steps().stream().noneMatch(step -> step.canary() == Step.Canary.OLD_CA)) {
            return;
        }
        List<String> clients = session.clients(plan.canary()).clients().stream()
                .filter(client -> !client.plaintext())
                .map(ClientList.Client::describe)
                .distinct()
                .toList();
        if (!clients.isEmpty()) {
            session.reporter.notice(
                    "These clients may still depend on the old CA, since TLS hides which certificate they show: "
                            + String.join("; ", clients) + ". Each needs the new CA and a pair from it.");
        }
    }

    private static boolean losesPlaintext(ClientList.Client client, Schedule schedule) {
        return schedule.steps().stream()
                .filter(step -> step.member().equals(client.member()) && step.canary() == Step.Canary.PLAINTEXT)
                .anyMatch(step -> Url.parseList(step.after().settings().getOrDefault(Side.CLIENT.listen(), "")).stream()
                        .noneMatch(listener -> listener.plain() && listener.covers(client.dialled())));
    }

    private static Optional<Finding> finding(ClientList.Client client, ClientList seen) {
        if (client.unknown()) {
            ClientList.Gap doubt = seen.doubt(client.member());
            return Optional.of(new Finding(
                    FindingId.PLAINTEXT_CLIENT,
                    Finding.Severity.WARNING,
                    client.member(),
                    client.describe(),
                    "This client may be on plaintext. " + doubt.reason(),
                    doubt.remedy()));
        }
        // The run moves the deployment's own health checks to another port.
        return Optional.of(client)
                .filter(found -> found.plaintext() && !found.mayBeProbe())
                .map(
                        found -> new Finding(
                                FindingId.PLAINTEXT_CLIENT,
                                Finding.Severity.ERROR,
                                client.member(),
                                client.describe(),
                                "This client uses plaintext on "
                                        + client.dialled().authority() + ", and closing that would lock it out.",
                                "Migrate with \"plaintext: keep\", move it to TLS, and close then. etcdtls clients shows who is left."));
    }
}
