package io.etcdtls.cli;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.rollout.Journal;
import io.etcdtls.survey.ClientConnections;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show where each member stands, who is connected, and what to run next.",
        description = "It reads the journal and the live cluster, and changes nothing.",
        footer = {"  etcdtls status -f plan.yaml", "  etcdtls status -f plan.yaml -o json"})
final class StatusCommand extends BaseCommand {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            required = true,
            description = "The cluster's plan.")
    Path file = Path.of("");

    @Option(
            names = {"-y", "--yes"},
            description = "Accepted as for resume and rollback. status never asks.")
    boolean yes;

    @Mixin
    ConnectionOptions connection;

    @Override
    Exit run(Outputs outputs) {
        Plan plan = PlanReader.read(file);
        try (Session session = Session.of(plan, connection, List.of())) {
            session.requireCluster(plan);
            Survey survey = session.survey();
            Optional<Journal.Item> latest = session.runs(plan)
                    .latest(plan.clusterId())
                    .filter(item -> item.run().kind() != Intent.Kind.RESCUE);
            Map<String, List<ClientConnections.Client>> clients = new TreeMap<>();
            for (LiveMember member : session.clusterHosts().members()) {
                clients.put(member.name(), ClientConnections.of(member));
            }
            String state = latest.map(item -> item.progress().closed()
                            ? "finished"
                            : item.progress().forward() ? "unfinished" : "rolling back")
                    .orElse("none");
            String next = next(plan, survey, latest);
            if (outputs.json()) {
                json(outputs, survey, latest, state, next, clients);
            } else {
                text(outputs.out(), survey, latest, state, next, clients);
            }
            session.clusterHosts()
                    .problems()
                    .forEach(problem ->
                            outputs.err().paragraph("", problem.getMessage() == null ? "" : problem.getMessage()));
            return session.clusterHosts().members().isEmpty() ? Exit.REFUSED : Exit.DONE;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String next(Plan plan, Survey survey, Optional<Journal.Item> latest) {
        if (latest.filter(item -> !item.progress().closed()).isPresent()) {
            return "etcdtls " + (latest.get().progress().forward() ? "resume" : "rollback") + " -f " + plan.file();
        }
        if (survey.nodes().stream().anyMatch(node -> !node.health().serving())
                || !survey.links().stream().allMatch(Link::works)) {
            return "etcdtls audit -f " + plan.file();
        }
        Goal goal = plan.goal();
        boolean work = survey.nodes().stream()
                .anyMatch(node -> Arrays.stream(Side.values())
                                .anyMatch(side -> goal.secures(side) && survey.toSecure(node, side))
                        || (goal.closesPlaintext()
                                && node.settings().listeners(Side.CLIENT).stream()
                                        .anyMatch(url -> url.plain()
                                                && (goal.plaintext() == Goal.Plaintext.CLOSE || !url.loopback()))));
        return work ? "etcdtls migrate -f " + plan.file() : "";
    }

    private static void text(
            Screen out,
            Survey survey,
            Optional<Journal.Item> latest,
            String state,
            String next,
            Map<String, List<ClientConnections.Client>> clients) {
        AuditView.cluster(out, survey);
        latest.ifPresent(item -> {
            out.line("The " + item.run().label() + " " + item.run().id() + " is " + state + ": "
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
        out.line(next.isEmpty() ? "\nThe cluster is as the plan wants it." : "\nNext: " + next);
    }

    private static void json(
            Outputs outputs,
            Survey survey,
            Optional<Journal.Item> latest,
            String state,
            String next,
            Map<String, List<ClientConnections.Client>> clients) {
        outputs.document(json -> {
            AuditView.writeCluster(survey).write(json);
            json.writeStringField("run", latest.map(item -> item.run().id()).orElse(null));
            json.writeStringField("state", state);
            json.writeStringField("next", next.isEmpty() ? null : next);
            json.writeObjectFieldStart("standing");
            for (Node node : survey.nodes()) {
                json.writeStringField(
                        node.name(),
                        latest.map(item -> EndView.standing(item.run(), item.progress(), node.name()))
                                .orElse("untouched"));
            }
            json.writeEndObject();
            json.writeArrayFieldStart("clients");
            for (Map.Entry<String, List<ClientConnections.Client>> member : clients.entrySet()) {
                for (ClientConnections.Client client : member.getValue()) {
                    json.writeStartObject();
                    json.writeStringField("member", member.getKey());
                    json.writeStringField("address", client.address());
                    json.writeNumberField("port", client.port());
                    json.writeNumberField("connections", client.connections());
                    json.writeStringField("scheme", client.scheme());
                    json.writeEndObject();
                }
            }
            json.writeEndArray();
        });
    }
}
