package io.etcdtls.report;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.etcd.Api;
import io.etcdtls.host.Script;
import io.etcdtls.migration.Run;
import io.etcdtls.operation.ConnectedCluster;
import io.etcdtls.operation.RunSummary;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.plan.Plan;
import io.etcdtls.report.JsonEvent.ResultEvent;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is true once a run is done, and ready settings for the usual clients. */
final class ResultView {
    private ResultView() {}

    static void rotation(
            Screen out, Plan plan, CertificateFolder folder, boolean trustsOldCa, Optional<RunSummary> run) {
        out.line(run.map(RunSummary::result)
                .map(result -> "\nDone in " + RunView.seconds(result.elapsed()) + ", with "
                        + AuditView.count(result.restarts(), "restart") + ". New connections get the certificates from "
                        + folder.folder() + ".")
                .orElse("Nothing to do: the members already have these certificates."));
        if (trustsOldCa) {
            out.paragraph(
                    "",
                    "The members trust both CAs. Give every client " + folder.path("ca", "")
                            + " and a pair from the new CA. Then finish with:");
            out.line("  etcdtls rotate -f " + plan.file() + " --drop-old-ca");
        }
    }

    static void migration(
            Outputs outputs,
            Plan plan,
            Survey found,
            List<ConnectedCluster.RunningMember> members,
            Optional<RunSummary> summary) {
        Optional<Rollout.Result> view = summary.map(RunSummary::result);
        Screen out = outputs.text();

        List<String> endpoints = members.stream()
                .flatMap(member -> endpoints(member).stream())
                .map(Url::toString)
                .distinct()
                .toList();
        List<Url> plain = members.stream()
                .flatMap(member -> member.settings().listeners(Side.CLIENT).stream())
                .filter(Url::plain)
                .toList();
        boolean peersSecure = members.stream()
                .flatMap(member -> member.settings().listeners(Side.PEER).stream())
                .noneMatch(Url::plain);
        boolean mutual = members.stream()
                .allMatch(member -> member.settings().demandsCertificate(Side.CLIENT, member.version()));
        out.blank();
        out.line(view.map(run -> Screen.tone(Screen.Tone.GOOD, "Done") + " in " + RunView.seconds(run.elapsed())
                        + ", with " + AuditView.count(run.restarts(), "restart") + " and "
                        + AuditView.count(run.handOvers(), "leader hand-over") + ".")
                .orElse("Nothing to do: the cluster is as the plan wants it."));
        out.line("  Peers:     " + (peersSecure ? "mutual TLS" : "plaintext"));
        out.line("  Clients:   "
                + (endpoints.isEmpty() ? "plaintext" : mutual ? "mutual TLS" : "TLS without client certificates"));
        out.line("  Plaintext: "
                + (plain.isEmpty()
                        ? "closed"
                        : plain.stream().allMatch(Url::loopback)
                                ? "on loopback only ("
                                        + Url.join(plain.stream().distinct().toList()) + ")"
                                : "still open to clients"));
        outputs.event(new ResultEvent(
                view.isPresent(),
                view.map(Rollout.Result::restarts).orElse(0),
                view.map(Rollout.Result::handOvers).orElse(0),
                String.join(",", endpoints),
                !plain.isEmpty()));
        summary.ifPresent(run -> carry(out, run.run()));
        // A plan that adopted the cluster has no files to give to clients.
        if (!endpoints.isEmpty()
                && (!plan.certificates().issue() || plan.certificates().folder().has("ca", ""))) {
            clients(
                    out,
                    plan.certificates(),
                    endpoints,
                    mutual,
                    members.stream()
                            .flatMap(member -> member.settings().urls(Side.CLIENT.advertise()).stream())
                            .anyMatch(Url::plain),
                    found.rights().filter(Api.Rights::rbac).isPresent());
        }
        if (!endpoints.isEmpty() && plain.stream().anyMatch(url -> !url.loopback())) {
            out.paragraph(
                    "",
                    "\nNext: move your clients to TLS, set \"plaintext: close\" in " + plan.file()
                            + ", and migrate again.");
        }
    }

    /** The advertised hosts, on the port that serves TLS. */
    private static List<Url> endpoints(ConnectedCluster.RunningMember member) {
        Settings settings = member.settings();
        List<Url> secure =
                settings.listeners(Side.CLIENT).stream().filter(Url::secure).toList();
        return settings.urls(Side.CLIENT.advertise()).stream()
                .filter(url -> url.network() && !secure.isEmpty())
                .limit(1)
                .map(url -> secure.stream().anyMatch(listener -> listener.port() == url.port())
                        ? url.https()
                        : url.https().withPort(secure.get(0).port()))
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

    private static void clients(
            Screen out,
            Plan.Certificates certificates,
            List<String> endpoints,
            boolean mutual,
            boolean advertisesPlaintext,
            boolean rbac) {
        UnaryOperator<String> path = role -> certificates
                .folder()
                .path(role, "")
                .toAbsolutePath()
                .normalize()
                .toString();
        UnaryOperator<String> word = text -> text.matches("[\\w@%+=:,./-]+") ? text : Script.quote(text);
        BiFunction<List<String>, UnaryOperator<String>, Stream<String>> files =
                (names, quote) -> IntStream.range(0, mutual ? 3 : 1)
                        .mapToObj(i -> names.get(i)
                                + quote.apply(path.apply(List.of("ca", "client-cert", "client-key")
                                        .get(i))));
        String all = word.apply(String.join(",", endpoints));
        out.line(Screen.tone(Screen.Tone.STRONG, "\netcdctl"));
        out.line("  etcdctl --endpoints=" + all + " \\");
        files.apply(List.of("--cacert=", "--cert=", "--key="), word).forEach(flag -> out.line("    " + flag + " \\"));
        out.line("    endpoint health");
        out.line(Screen.tone(Screen.Tone.STRONG, "kube-apiserver"));
        out.line("  --etcd-servers=" + all);
        files.apply(List.of("--etcd-cafile=", "--etcd-certfile=", "--etcd-keyfile="), word)
                .forEach(flag -> out.line("  " + flag));
        out.line(Screen.tone(Screen.Tone.STRONG, "Patroni")
                + (rbac && mutual ? " (under RBAC its certificate must have no common name)" : ""));
        out.line("  etcd3:\n    hosts: "
                + Yaml.quote(String.join(",", endpoints).replace("https://", "")) + "\n    protocol: https");
        files.apply(List.of("cacert: ", "cert: ", "key: "), Yaml::quote).forEach(line -> out.line("    " + line));
        if (advertisesPlaintext) {
            out.line("    use_proxies: true  # or it follows the advertised URLs back to http");
        }
    }
}
