package io.etcdtls.rollout;

import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.Script;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberRuntime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Leaves a snapshot on a member's host, for a line too slow to carry it. The host's own etcdctl takes it. */
final class HostSnapshot {
    private HostSnapshot() {}

    static void save(LiveMember member, String file, long neededBytes, Duration limit) throws IOException {
        MemberRuntime runtime = member.runtime();
        EtcdProcess process = runtime.process().orElseThrow(() -> new IOException("etcd is not running"));
        Url listener = member.loginEndpoint().url();
        List<String> command = new ArrayList<>();
        if (process.ownNetwork()) {
            command.addAll(List.of("nsenter", "--net=/proc/" + process.pid() + "/ns/net"));
        }
        command.addAll(List.of("timeout", Long.toString(limit.toSeconds()), "etcdctl", "--endpoints=" + listener));
        if (listener.secure()) {
            // etcdctl dials the member's own listener on its own host, under an address that the certificate need not
            // have.
            command.addAll(List.of("--insecure-transport=false", "--insecure-skip-tls-verify"));
            // No key of the operator's goes to a host, so etcdctl shows the pair that etcd's own gateway does.
            Settings settings = runtime.settings();
            String prefix = settings.has("client-cert-file") ? "client-" : "";
            Stream.of("cert", "key")
                    .filter(part -> settings.has(prefix + part + "-file"))
                    .forEach(part ->
                            command.add("--" + part + "=" + process.hostPath(settings.value(prefix + part + "-file"))));
        }
        member.host()
                .runWithSecrets(
                        Script.resource(HostSnapshot.class, "snapshot.sh", file, neededBytes >> 10, command),
                        member.account().map(account -> account.user() + ":" + account.password()).stream()
                                .toList(),
                        limit.multipliedBy(2))
                .checked();
    }
}
