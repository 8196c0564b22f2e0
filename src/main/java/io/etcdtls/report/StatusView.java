package io.etcdtls.report;

import io.etcdtls.cluster.Failure;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where each member stands, who is connected, and what to run next. */
public final class StatusView {
    private StatusView() {}

    /**
     * One look at one cluster.
     *
     * @param reached whether any member's host could be used
     * @param problems why the other hosts could not
     */
    public record Look(Status status, ClientList clients, boolean reached, List<Failure> problems) {}

    public static void show(Outputs outputs, Look look) {
        if (outputs.json()) {
            outputs.document(document(look));
        } else {
            PlanView.name(outputs.out(), look.status().plan());
            text(outputs.out(), look.status(), look.clients());
        }
        look.problems().forEach(problem -> outputs.err().paragraph(String.valueOf(problem.getMessage())));
    }

    /** One row a cluster, and below the table how each differs from its plan. */
    public static void fleet(Outputs outputs, List<FleetRow<Look>> rows) {
        if (outputs.json()) {
            FleetRow.json(outputs, rows, StatusView::document);
        } else {
            FleetRow.table(
                    outputs.out(), rows, List.of("SERVING", "ETCD", "PEER", "CLIENT", "STATE"), StatusView::cells);
            rows.forEach(row -> row.result()
                    .ifPresent(look -> differences(
                            outputs.out(),
                            row.name() + " differs from " + row.plan(),
                            look.status().differences())));
        }
        for (FleetRow<Look> row : rows) {
            row.explainFailure(outputs.err());
            row.result().stream()
                    .flatMap(look -> look.problems().stream())
                    .forEach(problem -> outputs.err().paragraph(row.name() + ": " + problem.getMessage()));
        }
    }

    private static List<String> cells(Look look) {
        Survey survey = look.status().survey();
        List<JsonDocument.MemberItem> members = ClusterView.memberItems(survey);
        int differences = look.status().differences().size();
        String state = differences == 0
                ? Screen.tone(Screen.Tone.GOOD, "as planned")
                : Screen.tone(Screen.Tone.WARN, Words.count(differences, "difference"));
        return List.of(
                survey.nodes().stream().filter(node -> node.health().serving()).count() + "/"
                        + (survey.nodes().size() + survey.unplanned().size()),
                distinct(members.stream().flatMap(member -> Stream.ofNullable(member.etcd()))),
                distinct(members.stream().flatMap(member -> Stream.ofNullable(member.peer()))),
                distinct(members.stream().flatMap(member -> Stream.ofNullable(member.client()))),
                look.reached() ? state : Screen.tone(Screen.Tone.BAD, "unreachable"));
    }

    private static String distinct(Stream<String> values) {
        String known = values.distinct().sorted().collect(Collectors.joining(","));
        return known.isEmpty() ? "?" : known;
    }

    private static void text(Screen out, Status status, ClientList clients) {
        Survey survey = status.survey();
        ClusterView.show(out, survey);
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
        differences(out, "The cluster differs from the plan", differences);
    }

    private static void differences(Screen out, String heading, List<Difference> differences) {
        if (!differences.isEmpty()) {
            out.line("\n" + Screen.tone(Screen.Tone.WARN, heading + ":"));
            for (Difference difference : differences) {
                // A command is never wrapped, so that it can be pasted.
                String[] parts = difference.text().split("(?<=: )(?=etcdtls )", 2);
                out.paragraph("  ", parts[0].strip());
                Arrays.stream(parts).skip(1).forEach(command -> out.line("    " + command));
            }
        }
        Difference.next(differences).ifPresent(next -> out.line("\nNext: " + next));
    }

    private static JsonDocument document(Look look) {
        Status status = look.status();
        Survey survey = status.survey();
        Map<String, String> standing = new LinkedHashMap<>();
        for (Node node : survey.nodes()) {
            standing.put(
                    node.name(),
                    status.run()
                            .map(item -> EndView.standing(item.run(), item.progress(), node.name()))
                            .orElse("untouched"));
        }

        return new StatusDocument(
                survey.membership().map(Membership::clusterId).orElse(null),
                ClusterView.memberItems(survey),
                ClusterView.linkItems(survey),
                status.run().map(item -> item.run().id()).orElse(null),
                status.state(),
                status.next().orElse(null),
                status.differences().stream()
                        .map(item -> new JsonDocument.DifferenceItem(
                                item.text(), item.command().orElse(null)))
                        .toList(),
                standing,
                ClientsView.items(look.clients()),
                status.plan().name());
    }
}
