package io.etcdtls.report;

import io.etcdtls.clients.ClientHelp;
import io.etcdtls.clients.TlsEndpoints;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.ClientSetup;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** How to reach the cluster over TLS: for the operator, and for the usual clients wherever they run. */
public final class ClientSettingsView {
    private ClientSettingsView() {}

    public static void show(Screen out, Plan plan, Survey found, List<ConnectedCluster.RunningMember> members) {
        String endpoints = String.join(",", endpoints(members));
        if (!available(plan, members)) {
            out.paragraph(
                    "The plan names no certificates. Clients need the members' CA, a pair from it, and these URLs: "
                            + endpoints);
            return;
        }
        etcdctl(out, plan, members);

        // Under kubeadm the API servers have their pairs, and a rotation renews those in place.
        boolean kubeadm =
                found.readable().stream().anyMatch(node -> node.kubeadm().isPresent());
        ClientsView.changes(
                out,
                Arrays.stream(ClientSetup.Program.values())
                        .filter(program -> !kubeadm || program != ClientSetup.Program.KUBE_APISERVER)
                        .map(program -> ClientHelp.usual(
                                program, ConnectedCluster.RunningMember.endpoints(members, found), Optional.of(plan)))
                        .toList());
        out.paragraph(
                "\nAny other client needs such an entry too, and its three files and those URLs in its settings.");
    }

    static void etcdctl(Screen out, Plan plan, List<ConnectedCluster.RunningMember> members) {
        BiConsumer<String, String> file = (flag, role) -> out.line("    " + flag
                + Script.word(plan.certificates()
                        .folder()
                        .path(role, "")
                        .toAbsolutePath()
                        .normalize()
                        .toString()) + " \\");
        out.line(Screen.tone(Screen.Tone.STRONG, "\netcdctl")
                + " (with your own pair, which no application should get)");
        out.line("  etcdctl --endpoints=" + Script.word(String.join(",", endpoints(members))) + " \\");
        file.accept("--cacert=", "ca");
        if (mutual(members, Side.CLIENT)) {
            file.accept("--cert=", "client-cert");
            file.accept("--key=", "client-key");
        }
        out.line("    endpoint health");
    }

    /** A plan that adopted the cluster has no files to give to clients. */
    static boolean available(Plan plan, List<ConnectedCluster.RunningMember> members) {
        return !endpoints(members).isEmpty()
                && (!plan.certificates().issue() || plan.certificates().folder().has("ca", ""));
    }

    static boolean mutual(List<ConnectedCluster.RunningMember> members, Side side) {
        return members.stream().allMatch(member -> member.settings().demandsCertificate(side, member.version()));
    }

    static List<String> endpoints(List<ConnectedCluster.RunningMember> members) {
        return TlsEndpoints.urls(
                members.stream().map(ConnectedCluster.RunningMember::settings).toList());
    }
}
