package io.etcdtls.machine;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Membership;
import io.etcdtls.survey.ApiServer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What was seen since the last action.
 *
 * @param unreachable members whose hosts do not answer over SSH
 * @param hosts by step
 * @param links empty when they were not probed
 * @param portFaults by member: what is wrong with its client port
 * @param apiServers by member: this cluster's kube-apiservers on its host; looked for only around the restart of one
 */
public record Observation(
        Map<String, Health> health,
        Set<String> unreachable,
        List<String> alarms,
        Map<Integer, HostView> hosts,
        Optional<List<Link>> links,
        Map<String, List<String>> portFaults,
        Map<String, List<ApiServer>> apiServers) {
    /** With no kube-apiserver seen. */
    public Observation(
            Map<String, Health> health,
            Set<String> unreachable,
            List<String> alarms,
            Map<Integer, HostView> hosts,
            Optional<List<Link>> links,
            Map<String, List<String>> portFaults) {
        this(health, unreachable, alarms, hosts, links, portFaults, Map.of());
    }

    public Health of(String member) {
        return health.getOrDefault(member, Health.down("it was not seen"));
    }

    /** Whether this process never reached the member's host. It may be up or down, so its vote is not counted on. */
    public boolean away(String member) {
        return !health.containsKey(member);
    }

    public boolean serving(String member) {
        return of(member).serving();
    }

    public Optional<String> leader() {
        return health.keySet().stream()
                .filter(member -> of(member).leader())
                .max(Comparator.comparingLong(member -> of(member).term()));
    }

    /** The lists of the members that serve. More than one means that a change is still spreading. */
    public List<Membership> memberships() {
        return health.values().stream()
                .filter(Health::serving)
                .flatMap(member -> member.membership().stream())
                .distinct()
                .toList();
    }

    /** The leader's list, since a member update goes through it. */
    public Optional<Membership> membership() {
        return leader().flatMap(leader -> of(leader).membership())
                .or(() -> memberships().stream().findFirst());
    }
}
