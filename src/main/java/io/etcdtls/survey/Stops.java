package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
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
 * @param obstacles by member, why one that should be killed is not
 */
public record Stops(List<String> killed, Map<String, String> obstacles) {
    /** By the intended work, or by the default if there is none. */
    public static Stops of(Survey survey) {
        return of(survey, survey.intent().map(Intent::stop).orElse(Stop.AUTO));
    }

    public static Stops of(Survey survey, Stop stop) {
        List<String> killed = new ArrayList<>();
        Map<String, String> obstacles = new TreeMap<>();
        if (stop == Stop.KILL || !survey.patroniScopes().isEmpty()) {
            for (Node node : survey.nodes()) {
                (stop == Stop.GRACEFUL ? Optional.of("the plan says \"stop: graceful\"") : obstacle(node))
                        .ifPresentOrElse(reason -> obstacles.put(node.name(), reason), () -> killed.add(node.name()));
            }
        }
        return new Stops(List.copyOf(killed), Collections.unmodifiableMap(obstacles));
    }

    private static Optional<String> obstacle(Node node) {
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
