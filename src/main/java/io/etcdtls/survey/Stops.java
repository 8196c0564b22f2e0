package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Stop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Which members are killed for a restart, and not asked to stop.
 *
 * <p>A stopping etcd ends its gRPC server before its JSON gateway, which then answers with an error. Patroni does not
 * retry all of those, and restarts its primary. A killed etcd answers nothing, and Patroni tries the next member.
 *
 * @param asked what the plan says
 * @param obstacles by member, why one that should be killed is not
 */
public record Stops(Stop asked, List<String> killed, Map<String, String> obstacles) {

    public static Stops of(Survey survey, Stop stop) {
        List<String> killed = new ArrayList<>();
        Map<String, String> obstacles = new TreeMap<>();
        if (stop == Stop.KILL || !survey.patroni().scopes().isEmpty()) {
            for (Node node : survey.nodes()) {
                // A learner renews no lease, so Patroni does not notice how it stops.
                if (stop != Stop.KILL && node.learner()) {
                    continue;
                }
                obstacle(survey, node, stop)
                        .ifPresentOrElse(reason -> obstacles.put(node.name(), reason), () -> killed.add(node.name()));
            }
        }
        return new Stops(stop, List.copyOf(killed), Collections.unmodifiableMap(obstacles));
    }

    /** How this member is stopped. Only "stop: auto" lets a graceful stop be cut short. */
    public Stop of(String member) {
        return killed.contains(member) ? Stop.KILL : asked == Stop.AUTO ? Stop.AUTO : Stop.GRACEFUL;
    }

    private static Optional<String> obstacle(Survey survey, Node node, Stop stop) {
        if (stop == Stop.GRACEFUL) {
            return Optional.of("the plan says \"stop: graceful\"");
        }
        // A kill only sends Patroni on to the next member, which needs quorum to renew a lease.
        boolean quorumStays = survey.membership().map(Membership::canSpareOne).orElse(survey.voters() >= 3);
        if (stop == Stop.AUTO && !quorumStays) {
            return Optional.of(
                    "with fewer than three voters no member serves during a restart, so a kill gains nothing");
        }
        // An unknown release is not assumed to be a safe one.
        if (node.version()
                .filter(version -> version.has(Feature.SURVIVES_A_KILL))
                .isEmpty()) {
            return Optional.of("only etcd from 3.4.32 and 3.5.14 is safe to kill");
        }
        if (node.settings().enabled("unsafe-no-fsync")) {
            return Optional.of("unsafe-no-fsync is set");
        }
        return node.deployment().obstacleToKill();
    }

    /** Such as "m1, m2: the unit has an ExecStop=". */
    public String describeObstacles() {
        return obstacles.keySet().stream()
                .collect(Collectors.groupingBy(obstacles::get, LinkedHashMap::new, Collectors.joining(", ")))
                .entrySet()
                .stream()
                .map(reason -> reason.getValue() + ": " + reason.getKey())
                .collect(Collectors.joining("; "));
    }
}
