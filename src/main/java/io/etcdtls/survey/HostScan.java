package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.Host;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Finds the etcd processes on one host, or what would start them, and reads their settings. */
final class HostScan {
    private static final String K3S_CONFIG = "/var/lib/rancher/k3s/server/db/etcd/config";

    private HostScan() {}

    static List<LiveMember> scan(MemberLocation location, Host host, Access access) throws IOException {
        List<String> likely = Deployments.likelyPaths(location.startedBy());
        Output output = host.run(new Script()
                .then(EtcdProcess.list(location.pidFile()))
                .then(HostSpecifiers.script())
                .then(RemoteFiles.script(likely)));
        RemoteFiles files = new RemoteFiles(host::run);
        files.absorb(likely, output);
        HostFiles specified = HostSpecifiers.over(files, output, host::run);
        List<LiveMember> found = new ArrayList<>();
        BiConsumer<Optional<EtcdProcess>, Deployment> add = (process, deployment) -> {
            files.fallBackOn(deployment.standIns());
            // Without root, /proc shows neither a process's variables nor its files.
            MemberRuntime runtime =
                    MemberRuntime.of(host.withoutRoot().isEmpty() ? process : Optional.empty(), deployment, files);
            if (host.withoutRoot().isPresent()) {
                boolean inContainer = process.filter(EtcdProcess::ownRoot).isPresent();
                runtime = runtime.seen(new WithoutRoot(host.withoutRoot().get(), process.isPresent(), inContainer));
            }
            boolean known = runtime.process().isPresent()
                    || (deployment.settings().has("name")
                            && !deployment.settings().name().contains(SourceText.UNKNOWN))
                    || (location.name().isEmpty() && deployment.deniedFiles().isEmpty());
            MemberLocation named =
                    location.found(known ? runtime.settings().name() : location.name(), deployment.startedBy());
            found.add(new LiveMember(named, host, deployment, files, runtime, access));
        };
        for (EtcdProcess process : EtcdProcess.parse(output)) {
            Deployments.of(process, location.startedBy(), specified)
                    .ifPresent(deployment -> add.accept(Optional.of(process), deployment));
        }
        // Other members may run on the host while the one that is asked for is down.
        if (found.stream()
                .noneMatch(member -> location.name().isEmpty() || member.name().equals(location.name()))) {
            boolean alone = found.isEmpty();
            Deployments.stopped(location.startedBy(), specified, host::run).stream()
                    .filter(deployment -> alone || deployment.settings().name().equals(location.name()))
                    .forEach(deployment -> add.accept(Optional.empty(), deployment));
        }
        if (found.isEmpty() && files.get(K3S_CONFIG).isFile()) {
            throw Failure.refused(
                    location.host() + ":" + K3S_CONFIG,
                    "This etcd runs inside k3s, which writes its settings and certificates at each start and would overwrite a change.",
                    "Use \"k3s certificate check\", \"rotate\" and \"rotate-ca\".");
        }
        return found;
    }
}
