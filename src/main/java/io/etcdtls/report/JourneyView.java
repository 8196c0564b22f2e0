package io.etcdtls.report;

import io.etcdtls.clients.ClientChange;
import io.etcdtls.clients.Closing;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Transport;
import io.etcdtls.command.Stage;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.MemberLocation;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Where a cluster is on its way to mutual TLS, and the next step. */
public final class JourneyView {
    /** Where guided mode keeps its plan unless told otherwise. */
    public static final Path DEFAULT_PLAN = Path.of("etcdtls-plan.yaml");

    private JourneyView() {}

    /** For a cluster that is as its plan wants it. */
    public static void standing(Screen screen, Plan plan, List<ConnectedCluster.RunningMember> members) {
        ResultView.state(screen, members);
        next(screen, plan, members);
    }

    static void next(Screen screen, Plan plan, List<ConnectedCluster.RunningMember> members) {
        next(
                screen,
                plan,
                Stage.after(
                        plan.goal(),
                        members.stream()
                                .map(ConnectedCluster.RunningMember::settings)
                                .toList()));
    }

    public static void next(Screen screen, Plan plan, Stage stage) {
        String file = " " + plan.options();
        screen.line(
                switch (stage) {
                    case FINISH_RUN, REPAIR, MIGRATE -> "\nNext: etcdtls status" + file;
                    case MOVE_CLIENTS ->
                        "\nNext: move your clients to TLS. This shows who is left, then closes plaintext:\n  "
                                + guided(plan);
                    case OTHER_SIDE ->
                        "\nNext: take \"only\" out of the plan, so that it covers peers and clients, and run:\n  etcdtls migrate"
                                + file;
                    case RENEW ->
                        "\nNext: the move to TLS is complete. Renew the certificates before they expire:\n  etcdtls certs expiry"
                                + file + "\n  etcdtls rotate" + file;
                });
    }

    /** Guided mode finds the cluster before it trusts a plan, so it needs the plan's way in as options. */
    private static String guided(Plan plan) {
        Plan.Connection way = plan.connection();
        String local = MemberLocation.localFlag(plan.members());
        Optional<MemberLocation> first = plan.members().stream()
                .filter(member -> MemberLocation.localFlag(List.of(member)).equals(local))
                .findFirst();
        BiFunction<String, Optional<?>, String> option =
                (name, value) -> value.map(given -> " --" + name + " " + Script.word(given.toString()))
                        .orElse("");
        return "etcdtls migrate"
                + (local.isEmpty() ? option.apply("host", first.map(MemberLocation::host)) : local)
                // A host may run several clusters.
                + option.apply(
                        "unit", first.flatMap(member -> member.startedBy().unitOption()))
                + option.apply("out", Optional.of(plan.file()).filter(file -> !file.equals(DEFAULT_PLAN)))
                + option.apply("transport", way.transport().map(Transport::label))
                + option.apply("ssh-config", way.sshConfig())
                + option.apply("sudo-password-file", way.sudoPasswordFile())
                + option.apply("user", way.user())
                + option.apply("password-file", way.passwordFile())
                + option.apply("cacert", way.cacert())
                + option.apply("cert", way.cert())
                + option.apply("key", way.key())
                + (way.v2() ? " --v2" : "");
    }

    /** Who stands in the way of closing plaintext. */
    public static void clients(Screen screen, ClientList seen, List<ClientChange> changes) {
        Closing.Verdict verdict = Closing.verdict(seen);
        String watched = " in " + Durations.format(seen.watched());
        screen.line(
                switch (verdict) {
                    case CLEAR ->
                        Screen.tone(Screen.Tone.GOOD, "No client used plaintext" + watched + ".")
                                + " A job that runs rarely would be missed.";
                    case UNSURE ->
                        Screen.tone(
                                Screen.Tone.WARN,
                                "No client was seen on plaintext" + watched + ", but not all could be seen:");
                    case IN_USE -> Screen.tone(Screen.Tone.WARN, "Still on plaintext:");
                });
        ClientList left = Closing.remaining(seen);
        List<ClientList.Client> plain =
                left.clients().stream().filter(ClientList.Client::plaintext).toList();
        if (!plain.isEmpty()) {
            screen.table(ClientsView.rows(new ClientList(plain, List.of(), seen.watched())));
            screen.paragraph("Move each to TLS (\"settings\" shows how). The cluster can stay like this meanwhile.");
        }
        // The silent connections of a client that is listed already say nothing new.
        List<ClientList.Client> silent = left.clients().stream()
                .filter(client -> plain.stream()
                        .noneMatch(listed -> listed.address().equals(client.address())
                                && listed.process().equals(client.process())))
                .toList();
        if (!silent.isEmpty()) {
            screen.paragraph("Connected, on a scheme that could not be told: "
                    + silent.stream()
                            .map(ClientList.Client::describe)
                            .distinct()
                            .collect(Collectors.joining("; "))
                    + ".");
        }
        ClientsView.doubts(new ClientList(silent, seen.gaps(), seen.watched())).forEach(text -> screen.paragraph(text));
        screen.paragraph(
                "Closing also cuts off whatever scrapes /metrics or /health over http on the client port, and a short look can miss it. Give it a certificate, or set listen-metrics-urls under \"settings\" in the plan and point it there.");
        ClientsView.changes(screen, changes);
    }
}
