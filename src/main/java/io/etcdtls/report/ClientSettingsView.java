package io.etcdtls.report;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.etcd.Api;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Ready settings for the usual clients. */
public final class ClientSettingsView {
    private ClientSettingsView() {}

    public static void show(Screen out, Plan plan, Survey found, List<ConnectedCluster.RunningMember> members) {
        if (!available(plan, members)) {
            out.paragraph(
                    "",
                    "The plan names no certificates. Clients need the members' CA, a pair from it, and these URLs: "
                            + String.join(",", endpoints(members)));
            return;
        }
        clients(
                out,
                plan.certificates(),
                endpoints(members),
                mutual(members),
                members.stream()
                        .flatMap(member -> member.settings().urls(Side.CLIENT.advertise()).stream())
                        .anyMatch(Url::plain),
                found.rights().filter(Api.Rights::rbac).isPresent());
    }

    /** A plan that adopted the cluster has no files to give to clients. */
    static boolean available(Plan plan, List<ConnectedCluster.RunningMember> members) {
        return !endpoints(members).isEmpty()
                && (!plan.certificates().issue() || plan.certificates().folder().has("ca", ""));
    }

    static boolean mutual(List<ConnectedCluster.RunningMember> members) {
        return members.stream().allMatch(member -> member.settings().demandsCertificate(Side.CLIENT, member.version()));
    }

    static List<String> endpoints(List<ConnectedCluster.RunningMember> members) {
        return members.stream()
                .flatMap(member -> endpoints(member).stream())
                .map(Url::toString)
                .distinct()
                .toList();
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
        BiFunction<List<String>, UnaryOperator<String>, Stream<String>> files =
                (names, quote) -> IntStream.range(0, mutual ? 3 : 1)
                        .mapToObj(i -> names.get(i)
                                + quote.apply(path.apply(List.of("ca", "client-cert", "client-key")
                                        .get(i))));
        String all = Script.word(String.join(",", endpoints));
        out.line(Screen.tone(Screen.Tone.STRONG, "\netcdctl"));
        out.line("  etcdctl --endpoints=" + all + " \\");
        files.apply(List.of("--cacert=", "--cert=", "--key="), Script::word)
                .forEach(flag -> out.line("    " + flag + " \\"));
        out.line("    endpoint health");
        out.line(Screen.tone(Screen.Tone.STRONG, "kube-apiserver"));
        out.line("  --etcd-servers=" + all);
        files.apply(List.of("--etcd-cafile=", "--etcd-certfile=", "--etcd-keyfile="), Script::word)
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
