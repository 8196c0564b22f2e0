package io.etcdtls.deployment.container;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.ContainerRun;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.systemd.SystemdService;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Recognises a unit whose command, directly or through a wrapper, leads into a container. */
public final class ContainerKind implements DeploymentKind {
    private static final List<String> ENGINES = List.of("docker", "podman", "nerdctl");

    @Override
    public Optional<StartCommand> unwrap(StartCommand command, CommandTracer tracer) {
        return ENGINES.contains(HostFile.name(command.arguments().get(0).text()))
                ? new RunCommand(command, tracer).unwrap()
                : Optional.empty();
    }

    @Override
    public Deployment claim(Deployment found) {
        Optional<ContainerRun> run = found.configuration().run();
        return found instanceof SystemdService service && run.isPresent()
                ? new ContainerInUnit(service, run.get(), new RunEdit())
                : found;
    }

    @Override
    public boolean rulesOut(Deployment candidate, EtcdProcess process, HostFiles files) {
        if (!(candidate instanceof ContainerInUnit member)) {
            return false;
        }
        if (!member.started(process, named -> true)) {
            return true;
        }
        Optional<String> ours = member.run().name();
        Optional<String> theirs = ours.isPresent() ? name(member.run().engine().text(), process, files) : ours;
        return theirs.isPresent() && !theirs.equals(ours);
    }

    @Override
    public Optional<Deployment> unclaimed(EtcdProcess process, HostFiles files) {
        return ENGINES.stream()
                .flatMap(engine -> name(engine, process, files).stream().<Deployment>map(name -> {
                    CommandTracer tracer = new CommandTracer(files);
                    tracer.enter(new Container(engine + " container", "", Map.of()));
                    return new LoneContainer(engine, name, tracer.configuration(Optional.empty()));
                }))
                .findFirst();
    }

    private static Optional<String> name(String engine, EtcdProcess process, HostFiles files) {
        String id = process.containerId();
        return id.isEmpty()
                ? Optional.empty()
                : HostSpecifiers.answer(files, engine, "container", "inspect", "--format", "{{.Name}}", "--", id)
                        .map(name -> name.replaceFirst("^/", ""));
    }
}
