package io.etcdtls.report;

import io.etcdtls.cluster.Membership;
import io.etcdtls.command.Status;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.report.JsonDocument.StatusDocument;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where each member stands, who is connected, and what to run next. */
public final class StatusView {
    private StatusView() {}

    public static void show(Outputs outputs, Status status, ClientList clients) {
        if (outputs.json()) {
            json(outputs, status, clients);
        } else {
            text(outputs.out(), status, clients);
        }
    }

    private static void text(Screen out, Status status, ClientList clients) {
        Survey survey = status.survey();
        AuditView.cluster(out, survey);
        status.run().ifPresent(item -> {
            out.line("The " + item.run().label() + " " + item.run().id() + " is " + status.state() + ": "
                    + item.progress().done().size() + " of "
                    + item.run().steps().size() + " steps are in effect.");
            out.table(EndView.standing(item.run(), item.progress()));
            out.blank();
        });
        ClientsView.text(out, clients);
        if (status.differences().isEmpty()) {
            out.line("\nThe cluster is as the plan wants it.");
            JourneyView.next(out, status.plan(), status.stage());
        }
        differences(out, status.differences());
    }

    static void differences(Screen out, List<Difference> differences) {
        if (!differences.isEmpty()) {
            out.line("\n" + Screen.tone(Screen.Tone.WARN, "The cluster differs from the plan:"));
            for (Difference difference : differences) {
                // A command is never wrapped, so that it can be pasted.
                String[] parts = difference.text().split("(?<=: )(?=etcdtls )", 2);
                out.paragraph("  ", parts[0].strip());
                Arrays.stream(parts).skip(1).forEach(command -> out.line("    " + command));
            }
        }
        Difference.next(differences).ifPresent(next -> out.line("\nNext: " + next));
    }

    private static void json(Outputs outputs, Status status, ClientList clients) {
        Survey survey = status.survey();
        Map<String, String> standing = new LinkedHashMap<>();
        for (Node node : survey.nodes()) {
            standing.put(
                    node.name(),
                    status.run()
                            .map(item -> EndView.standing(item.run(), item.progress(), node.name()))
                            .orElse("untouched"));
        }

        outputs.document(new StatusDocument(
                survey.membership().map(Membership::clusterId).orElse(null),
                AuditView.memberItems(survey),
                AuditView.linkItems(survey),
                status.run().map(item -> item.run().id()).orElse(null),
                status.state(),
                status.next().orElse(null),
                status.differences().stream()
                        .map(item -> new JsonDocument.DifferenceItem(
                                item.text(), item.command().orElse(null)))
                        .toList(),
                standing,
                ClientsView.items(clients)));
    }
}
