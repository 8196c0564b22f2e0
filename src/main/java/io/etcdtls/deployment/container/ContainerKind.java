package io.etcdtls.deployment.container;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.StartCommand;
import java.util.Optional;

/** Recognises a unit whose command, directly or through a wrapper, leads into a container. */
public final class ContainerKind implements DeploymentKind {
    @Override
    public Optional<StartCommand> unwrap(StartCommand command, CommandTracer tracer) {
        return Optional.of(HostFile.name(command.arguments().get(0).text()))
                .filter(program -> program.matches("docker|podman|nerdctl"))
                .map(runtime -> RunCommand.unwrap(runtime, command.arguments(), command.variables(), tracer));
    }

    @Override
    public Deployment claim(Deployment found) {
        return found.configuration().container().isPresent()
                        && !found.startedBy().unit().isEmpty()
                ? new ContainerInUnit(found)
                : found;
    }
}
