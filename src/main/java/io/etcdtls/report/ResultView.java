package io.etcdtls.report;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.JsonEvent.ResultEvent;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What is true once a run is done. */
final class ResultView {
    private ResultView() {}

    static void rotation(Screen out, CertificateFolder folder, Optional<RunSummary> run, List<Difference> left) {
        out.line(run.map(RunSummary::result)
                .map(result -> "\n" + ended(left.isEmpty()) + " in " + RunView.seconds(result.elapsed()) + ", with "
                        + AuditView.count(result.restarts(), "restart") + ". New connections get the certificates from "
                        + folder.folder() + ".")
                .orElse("Nothing to do: the members already have these certificates."));
    }

    /** "Done" is kept for a cluster in which a new look has found nothing amiss. */
    private static String ended(boolean asPlanned) {
        return asPlanned ? Screen.tone(Screen.Tone.GOOD, "Done") : "The run finished";
    }

    /** A person gets the long settings on request. Unattended output holds those that this run made necessary. */
    static void migration(
            Outputs outputs,
            Optional<Dialogue> dialogue,
            Plan plan,
            Survey found,
            List<ConnectedCluster.RunningMember> members,
            Optional<RunSummary> summary,
            boolean asPlanned) {
        Optional<Rollout.Result> view = summary.map(RunSummary::result);
        Screen out = outputs.text();
        List<String> endpoints = ClientSettingsView.endpoints(members);
        List<Url> plain = plaintext(members);
        out.blank();
        out.line(view.map(run -> ended(asPlanned) + " in " + RunView.seconds(run.elapsed())
                        + ", with " + AuditView.count(run.restarts(), "restart") + " and "
                        + AuditView.count(run.handOvers(), "leader hand-over") + ".")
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
        boolean forClients = ClientSettingsView.available(plan, members);
        boolean open = plain.stream().anyMatch(url -> !url.loopback());
        // Only a run that leaves plaintext open has clients that are yet to move.
        boolean recipes = dialogue.isPresent() || (summary.isPresent() && open);
        Consumer<Screen> settings = screen -> {
            summary.ifPresent(run -> carry(screen, run.run()));
            if (forClients && recipes) {
                ClientSettingsView.show(screen, plan, found, members);
            } else if (forClients && summary.isPresent()) {
                ClientSettingsView.etcdctl(screen, plan, members);
            }
        };
        if (dialogue.isPresent() && !outputs.json()) {
            if (asPlanned) {
                JourneyView.next(out, plan, members);
            }
            if (summary.isPresent() || forClients) {
                outputs.askLast(() -> offer(new Pager(out, dialogue.get()), settings));
            }
            return;
        }
        settings.accept(out);
        if (asPlanned && !endpoints.isEmpty() && open) {
            out.paragraph(
                    "",
                    "\nNext: move your clients to TLS, set \"plaintext: close\" in " + plan.file()
                            + ", and migrate again.");
        }
    }

    private static void offer(Pager pager, Consumer<Screen> settings) {
        try {
            if (pager.dialogue()
                    .choose("Show the settings for configuration management and clients? no or yes", "no", "yes")
                    .equals("yes")) {
                pager.show(settings);
            }
        } catch (Dialogue.Abandoned e) {
            // The run is done, and its exit code stands.
        }
    }

    static void state(Screen out, List<ConnectedCluster.RunningMember> members) {
        List<Url> plain = plaintext(members);
        boolean peersSecure = members.stream()
                .flatMap(member -> member.settings().listeners(Side.PEER).stream())
                .noneMatch(Url::plain);
        out.line("  Peers:     " + (peersSecure ? "mutual TLS" : "plaintext"));
        out.line("  Clients:   "
                + (ClientSettingsView.endpoints(members).isEmpty()
                        ? "plaintext"
                        : ClientSettingsView.mutual(members) ? "mutual TLS" : "TLS without client certificates"));
        out.line("  Plaintext: "
                + (plain.isEmpty()
                        ? "closed"
                        : plain.stream().allMatch(Url::loopback)
                                ? "on loopback only ("
                                        + Url.join(plain.stream().distinct().toList()) + ")"
                                : "still open to clients"));
    }

    private static List<Url> plaintext(List<ConnectedCluster.RunningMember> members) {
        return members.stream()
                .flatMap(member -> member.settings().listeners(Side.CLIENT).stream())
                .filter(Url::plain)
                .toList();
    }

    /** What all members share is printed once. */
    private static void carry(Screen out, Run run) {
        Map<String, Map<String, String>> byMember = new TreeMap<>();
        run.steps().forEach(step -> byMember.put(step.member(), step.after().settings()));
        List<Map.Entry<String, String>> shared = byMember.values().iterator().next().entrySet().stream()
                .filter(setting -> byMember.values().stream()
                        .allMatch(settings -> settings.entrySet().contains(setting)))
                .toList();
        out.line(Screen.tone(Screen.Tone.STRONG, "\nSettings to carry into configuration management"));
        BiConsumer<String, List<Map.Entry<String, String>>> print = (who, settings) -> {
            if (!settings.isEmpty()) {
                out.line("  # " + who);
                settings.forEach(setting ->
                        out.line("  " + EnvironmentFile.line(Settings.variable(setting.getKey()), setting.getValue())));
            }
        };
        print.accept(String.join(", ", byMember.keySet()), shared);
        byMember.forEach((member, settings) -> print.accept(
                member,
                settings.entrySet().stream()
                        .filter(setting -> !shared.contains(setting))
                        .toList()));
    }
}
