package io.etcdtls.deployment;

import java.util.List;
import java.util.Map;

/**
 * The health check that a container engine runs beside etcd. A run leaves it as it is.
 *
 * @param consequence a sentence on what its failure stops, or empty if the container is only marked as unhealthy
 */
public record EngineCheck(List<HealthProbe> targets, String consequence) {
    public static EngineCheck of(SourceText command, Deployment member, String consequence) {
        Map<String, SourceText> variables =
                member.command().map(StartCommand::variables).orElse(Map.of());
        return new EngineCheck(
                HealthProbe.ofCommand("health check", command.text(), variables, command.where()), consequence);
    }
}
