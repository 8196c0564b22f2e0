package io.etcdtls.survey;

import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Invocation;
import io.etcdtls.deployment.Launch;
import io.etcdtls.deployment.Launches;
import io.etcdtls.deployment.Located;
import io.etcdtls.deployment.Starter;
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
    private HostScan() {}

    static List<LiveMember> scan(MemberLocation location, Host host, Access access) throws IOException {
        List<String> likely = Launches.likelyPaths(
                        location.starter().kind() == Starter.Kind.UNKNOWN ? Starter.unit("etcd") : location.starter())
                .stream()
                .filter(path -> path.startsWith("/"))
                .toList();
        Output output =
                host.run(new Script().then(EtcdProcess.list(location.pidFile())).then(RemoteFiles.script(likely)));
        RemoteFiles files = new RemoteFiles(host::run);
        files.absorb(likely, output);
        List<LiveMember> found = new ArrayList<>();
        BiConsumer<Optional<EtcdProcess>, Launch> add = (process, launch) -> {
            MemberRuntime runtime = MemberRuntime.of(process, launch, files);
            boolean known = process.isPresent()
                    || launch.settings().has("name")
                    || location.name().isEmpty();
            found.add(new LiveMember(
                    location.found(known ? runtime.settings().name() : location.name(), launch.starter()),
                    host,
                    launch,
                    files,
                    runtime,
                    access));
        };
        for (EtcdProcess process : EtcdProcess.parse(output)) {
            Launch launch = launchOf(process, location, files);
            if (location.starter().kind() != Starter.Kind.UNIT
                    || launch.starter().equals(location.starter())) {
                add.accept(Optional.of(process), launch);
            }
        }
        if (found.isEmpty() && location.starter().kind() != Starter.Kind.UNKNOWN) {
            Optional.of(Launches.read(files, location.starter(), Optional.empty()))
                    .filter(launch ->
                            launch.invocation().isPresent() || !launch.notes().isEmpty())
                    .ifPresent(launch -> add.accept(Optional.empty(), launch));
        } else if (found.isEmpty()) {
            List<String> units = host.run(
                            Script.of(
                                    "grep -ls '^ExecStart=.*etcd' /etc/systemd/system/*.service /usr/lib/systemd/system/*.service"))
                    .out()
                    .lines()
                    .map(HostFiles::name)
                    .toList();
            Launches.find(files, units::contains).forEach(launch -> add.accept(Optional.empty(), launch));
        }
        return found;
    }

    private static Launch launchOf(EtcdProcess process, MemberLocation location, HostFiles files) {
        Optional<Invocation> running = Optional.of(process.invocation());
        if (location.starter().kind() == Starter.Kind.COMMAND) {
            return Launches.read(files, location.starter(), running);
        }
        Launch byUnit = Launches.read(
                files, process.unit().isEmpty() ? Starter.UNKNOWN : Starter.unit(process.unit()), running);
        if (byUnit.invocation().isPresent() || !process.ownRoot()) {
            return byUnit;
        }
        // A container's process belongs to its runtime, not to whatever asked for it.
        String name = Launches.running(process, files, byUnit).name();
        return Launches.find(files, unit -> false).stream()
                .filter(launch -> !launch.container().isEmpty())
                .filter(launch -> launch.settings().name().equals(name)
                        || launch.settings().name().contains(Located.UNKNOWN))
                .findFirst()
                .orElse(byUnit);
    }
}
