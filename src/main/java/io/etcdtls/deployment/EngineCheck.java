package io.etcdtls.deployment;

import java.util.List;

/**
 * The health check that a container engine runs beside etcd. A run leaves it as it is.
 *
 * @param consequence a sentence on what its failure stops, or empty if the container is only marked as unhealthy
 */
public record EngineCheck(List<HealthProbe> targets, String consequence) {}
