package io.etcdtls.deployment;

import io.etcdtls.cluster.Stop;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What has to take effect once a step's files are written.
 *
 * @param changed the paths whose content changed
 * @param quorum whether the cluster has one; without it a new process never reports that it is ready
 * @param stateFolder the member's own folder on the host, for anything that the restart has to keep
 * @param deadline how long the restart may take
 * @param process the one that a restart has to end
 * @param stop how it is ended; {@link Stop#KILL} only where {@link Deployment#obstacleToKill} is empty
 */
public record Activation(
        List<String> changed,
        boolean restart,
        boolean quorum,
        String stateFolder,
        Duration deadline,
        Optional<EtcdProcess> process,
        Stop stop) {}
