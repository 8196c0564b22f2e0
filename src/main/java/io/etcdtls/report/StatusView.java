package io.etcdtls.report;

import io.etcdtls.cluster.Membership;
import io.etcdtls.operation.Status;
import io.etcdtls.report.JsonDocument.ClientItem;
import io.etcdtls.report.JsonDocument.StatusDocument;
import io.etcdtls.survey.ClientConnections;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where each member stands, who is connected, and what to run next. */
public final class StatusView {
    private StatusView() {}

    public static void show(Outputs outputs, Status status, Map<String, List<ClientConnections.Client>> clients) {
        if (outputs.json()) {
            json(outputs, status, clients);
        } else {
            text(outputs.out(), status, clients);
        }
    }

    private static void text(Screen out, Status status, Map<String, List<ClientConnections.Client>> clients) {
        Survey survey = status.survey();
        AuditView.cluster(out, survey);
        status.run().ifPresent(item -> {
            out.line("The " + item.run().label() + " " + item.run().id() + " is " + status.state() + ": "
                    + item.progress().done().size() + " of "
                    + item.run().steps().size() + " steps are in effect.");
            out.table(EndView.standing(item.run(), item.progress()));
            out.blank();
        });
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "CLIENT", "PORT", "CONNECTIONS", "SCHEME")));
        clients.forEach((member, list) -> list.forEach(client -> rows.add(List.of(
                member,
                client.address(),
                String.valueOf(client.port()),
                String.valueOf(client.connections()),
                client.scheme()))));
        if (rows.size() == 1) {
            out.line("No client is connected just now.");
        } else {
            out.table(rows);
        }
        if (rows.stream().anyMatch(row -> row.get(4).equals("unknown"))) {
            out.paragraph(
                    "",
                    "On a port that serves both schemes, status cannot tell TLS from plaintext. The canary can, when plaintext closes.");
        }
        out.line(status.next().map(next -> "\nNext: " + next).orElse("\nThe cluster is as the plan wants it."));
    }

    private static void json(Outputs outputs, Status status, Map<String, List<ClientConnections.Client>> clients) {
        Survey survey = status.survey();
        Map<String, String> standing = new LinkedHashMap<>();
        for (Node node : survey.nodes()) {
            standing.put(
                    node.name(),
                    status.run()
                            .map(item -> EndView.standing(item.run(), item.progress(), node.name()))
                            .orElse("untouched"));
        }
        List<ClientItem> connected = new ArrayList<>();
        clients.forEach((member, list) -> list.forEach(client -> connected.add(
                new ClientItem(member, client.address(), client.port(), client.connections(), client.scheme()))));
        outputs.document(new StatusDocument(
                survey.membership().map(Membership::clusterId).orElse(null),
                AuditView.memberItems(survey),
                AuditView.linkItems(survey),
                status.run().map(item -> item.run().id()).orElse(null),
                status.state(),
                status.next().orElse(null),
                standing,
                connected));
    }
}
