package io.etcdtls.deployment.quadlet;

import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.deployment.container.ContainerInUnit;
import io.etcdtls.deployment.systemd.ServiceReader;
import io.etcdtls.deployment.systemd.SystemdService;
import io.etcdtls.deployment.systemd.UnitFile;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the services that Podman's generator makes from .container files. The file counts, not what was last made of it. */
public final class QuadletKind implements DeploymentKind {
    @Override
    public Optional<Deployment> named(StartedBy startedBy, HostFiles files, Optional<StartCommand> running) {
        return read(startedBy.unit(), files);
    }

    @Override
    public Optional<Deployment> startedProcess(EtcdProcess process, HostFiles files) {
        return read(process.unit(), files);
    }

    @Override
    public List<String> folders() {
        return QuadletFile.FOLDERS;
    }

    @Override
    public List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        List<String> paths = QuadletFile.all(files);
        files.prefetch(paths);
        return paths.stream()
                .filter(path -> (path + files.get(path).content().text()).contains("etcd"))
                .flatMap(path -> units(files, path))
                .distinct()
                .flatMap(unit -> read(unit, files).stream())
                .toList();
    }

    /** A template counts through the instances that a target wants. */
    private static Stream<String> units(HostFiles files, String path) {
        String unit = QuadletFile.unit(files, path);
        return !unit.endsWith("@.service")
                ? Stream.of(unit)
                : Stream.of("multi-user", "default")
                        .flatMap(target ->
                                files.get("/run/systemd/generator/" + target + ".target.wants").children().stream())
                        .filter(wanted -> UnitFile.template(wanted).equals(unit));
    }

    private static Optional<Deployment> read(String unit, HostFiles host) {
        CommandTracer tracer = new CommandTracer(host);
        HostFiles files = tracer.files();
        // A unit file of the same name hides what the generator writes.
        if (unit.isEmpty()
                || UnitFile.fragment(files, unit)
                        .filter(path -> !path.startsWith("/run/systemd/generator/"))
                        .isPresent()) {
            return Optional.empty();
        }
        return QuadletFile.find(tracer, unit).flatMap(quadlet -> {
            UnitFile generated = UnitFile.withDropIns(
                    files, unit, "/run/systemd/generator/" + unit, quadlet.section("[Service]"), tracer::report);
            // With an ExecStart from a drop-in it is a unit like any other.
            if (!generated.all("ExecStart").isEmpty()) {
                return Optional.empty();
            }
            SystemdService service =
                    new ServiceReader(tracer).generated(generated, PodmanRun.of(quadlet, unit, tracer));
            return Optional.of(service.configuration()
                    .run()
                    .<Deployment>map(run -> new ContainerInUnit(service, run, new QuadletEdit(quadlet)))
                    .orElse(service));
        });
    }
}
