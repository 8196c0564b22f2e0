package io.etcdtls.report;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.JsonEvent.ResultEvent;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.survey.Survey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** What is true once a run is done. */
final class ResultView {
    private ResultView() {}

    static void rotation(Screen out, CertificateFolder folder, Optional<RunSummary> run, List<Difference> left) {
        out.line(run.map(RunSummary::result)
                .map(result -> "\n" + ended(left.isEmpty()) + " in " + Words.seconds(result.elapsed()) + ", with "
                        + Words.count(result.restarts(), "restart") + ". New connections get the certificates from "
                        + folder.folder() + ".")
                .orElse("Nothing to do: the members already have these certificates."));
    }

    /** "Done" is kept for a cluster in which a new look has found nothing amiss. */
    private static String ended(boolean asPlanned) {
        return asPlanned ? Screen.tone(Screen.Tone.GOOD, "Done") : "The run finished";
    }

    static void migration(
            Outputs outputs,
            List<ConnectedCluster.RunningMember> members,
            Optional<RunSummary> summary,
            boolean asPlanned) {
        Optional<Rollout.Result> view = summary.map(RunSummary::result);
        Screen out = outputs.text();
        List<String> endpoints = ClientSettingsView.endpoints(members);
        List<Url> plain = plaintext(members);
        out.blank();
        out.line(view.map(run -> ended(asPlanned) + " in " + Words.seconds(run.elapsed())
                        + ", with " + Words.count(run.restarts(), "restart") + " and "
                        + Words.count(run.handOvers(), "leader hand-over") + ".")
                .orElse(
                        outputs.changes().application()
                                ? "The applications were brought up to date. No member was changed."
                                : asPlanned
                                        ? "Nothing to do: the cluster is as the plan wants it."
                                        : "Nothing to do for a migration."));
        state(out, members);
        outputs.event(new ResultEvent(
                view.isPresent(),
                view.map(Rollout.Result::restarts).orElse(0),
                view.map(Rollout.Result::handOvers).orElse(0),
                String.join(",", endpoints),
                !plain.isEmpty()));
    }

    /** What to do after a migration. A person gets the long settings on request, and a log those that this run made necessary. */
    static void advice(
            Outputs outputs,
            Optional<Dialogue> dialogue,
            Plan plan,
            Survey found,
            List<ConnectedCluster.RunningMember> members,
            boolean ran,
            boolean asPlanned) {
        Screen out = outputs.text();
        if (ran) {
            // A run knows only the settings that it changed. An export has those of every run.
            out.line("\nSo that your configuration management has the members' new settings too:");
            out.line("  etcdtls export " + plan.options() + " --out exported");
        }
        boolean forClients = ClientSettingsView.available(plan, members);
        boolean open = plaintext(members).stream().anyMatch(url -> !url.loopback());
        if (dialogue.isPresent() && !outputs.json()) {
            if (asPlanned) {
                JourneyView.next(out, plan, members);
            }
            if (forClients) {
                outputs.askLast(() -> offer(
                        new Pager(out, dialogue.get()),
                        screen -> ClientSettingsView.show(screen, plan, found, members)));
            }
            return;
        }
        // Only a run that leaves plaintext open has clients that are yet to move.
        if (forClients && (dialogue.isPresent() || (ran && open))) {
            ClientSettingsView.show(out, plan, found, members);
        } else if (forClients && ran) {
            ClientSettingsView.etcdctl(out, plan, members);
        }
        if (asPlanned && !ClientSettingsView.endpoints(members).isEmpty() && open) {
            out.paragraph("\nNext: move your clients to TLS, set \"plaintext: close\" in " + plan.file()
                    + ", and migrate again.");
        }
    }

    private static void offer(Pager pager, Consumer<Screen> settings) {
        try {
            if (pager.dialogue()
                    .choose("Show the settings for clients? no or yes", "no", "yes")
                    .equals("yes")) {
                pager.show(settings);
            }
        } catch (Dialogue.Abandoned e) {
            // The run is done, and its exit code stands.
        }
    }

    static void state(Screen out, List<ConnectedCluster.RunningMember> members) {
        state(members).forEach((what, how) -> out.line("  %-10s %s".formatted(what + ":", how)));
    }

    /** How the members' peers, clients and plaintext stand, in that order. */
    static Map<String, String> state(List<ConnectedCluster.RunningMember> members) {
        List<Url> plain = plaintext(members);
        boolean peersSecure = members.stream()
                .flatMap(member -> member.settings().listeners(Side.PEER).stream())
                .noneMatch(Url::plain);
        Map<String, String> state = new LinkedHashMap<>();
        state.put("Peers", peersSecure ? tls(members, Side.PEER) : "plaintext");
        state.put("Clients", ClientSettingsView.endpoints(members).isEmpty() ? "plaintext" : tls(members, Side.CLIENT));
        state.put(
                "Plaintext",
                plain.isEmpty()
                        ? "closed"
                        : plain.stream().allMatch(Url::loopback)
                                ? "on loopback only ("
                                        + Url.join(plain.stream().distinct().toList()) + ")"
                                : "still open to clients");
        return state;
    }

    private static String tls(List<ConnectedCluster.RunningMember> members, Side side) {
        return ClientSettingsView.mutual(members, side) ? "mutual TLS" : "TLS without client certificates";
    }

    private static List<Url> plaintext(List<ConnectedCluster.RunningMember> members) {
        return members.stream()
                .flatMap(member -> member.settings().listeners(Side.CLIENT).stream())
                .filter(Url::plain)
                .toList();
    }
}
