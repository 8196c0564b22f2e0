package io.etcdtls.deployment.command;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Without systemd, all that is known is the process and the file that the plan names. */
public final class RestartCommandKind implements DeploymentKind {
    @Override
    public Optional<Deployment> named(StartedBy startedBy, HostFiles files, Optional<StartCommand> running) {
        return startedBy.restartCommand().isEmpty()
                ? Optional.empty()
                : Optional.of(new RestartCommand(
                        startedBy, read(startedBy.environmentFile(), new CommandTracer(files), running)));
    }

    @Override
    public List<String> likelyPaths(StartedBy startedBy) {
        return startedBy.environmentFile().isEmpty() ? List.of() : List.of(startedBy.environmentFile());
    }

    private static Configuration read(String path, CommandTracer tracer, Optional<StartCommand> running) {
        Map<String, SourceText> variables =
                new HashMap<>(running.map(StartCommand::variables).orElse(Map.of()));
        if (!path.isEmpty()) {
            HostFile file = tracer.files().get(path);
            if (!file.isFile()) {
                tracer.report(ConfigProblem.malformed(
                        path,
                        "The plan's environment-file cannot be read: " + file.problem() + ".",
                        "Correct the path in the plan."));
                return tracer.configuration(Optional.empty());
            }
            EnvironmentFile.systemd(
                            path, file.content().text().replaceAll("(?m)^[ \\t]*export[ \\t]+", ""), tracer::report)
                    .forEach(line -> variables.put(line.name(), line.value()));
        }
        List<SourceText> arguments = running.map(StartCommand::arguments).orElse(List.of(new SourceText("etcd", path)));
        return tracer.configuration(Optional.of(new StartCommand(arguments, variables)));
    }
}
