package io.etcdtls.tls;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One member's move to another address. A URL on loopback, on a wildcard or on another network of its host stays.
 *
 * @param from the hosts by which its peers know it now
 */
public record Move(Set<String> from, String to) {
    /** Empty if the plan names no address for the member, or the one that it has. */
    public static Optional<Move> of(Node node, Addressing planned) {
        return planned.address(node)
                .filter(address -> node.member().isPresent())
                .flatMap(address -> of(MemberTls.of(node), address));
    }

    private static Optional<Move> of(MemberTls member, String address) {
        Set<String> registered = hosts(member.registered());
        // After a "member update" by hand, only the member's own settings still tell where it was.
        Set<String> from = hosts(member.peer().advertise());
        from.removeIf(Addresses::isLoopback);
        if (registered.contains(address)) {
            from.removeAll(registered);
        } else {
            from.addAll(registered);
        }
        // A listener cannot have a name, so behind a name it is the listener that shows the old address.
        if (from.stream().anyMatch(host -> Addresses.literal(host).isEmpty())) {
            from.addAll(hosts(member.peer().listen().stream()
                    .filter(url -> !url.loopback())
                    .toList()));
        }
        from.remove(address);
        return from.isEmpty() ? Optional.empty() : Optional.of(new Move(from, address));
    }

    private static Set<String> hosts(List<Url> urls) {
        return urls.stream()
                .filter(url -> url.network() && !url.wildcard())
                .map(url -> Addresses.canonical(url.host()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * The member that no peer reaches until it has moved, since its host has lost the old address. The gate lets a member
     * restart only while all others serve, so where two are in that state, no move cures either.
     */
    public static Optional<String> overdue(Survey survey, Addressing planned) {
        List<Node> lost = survey.readable().stream()
                .filter(node -> of(node, planned)
                        .filter(move ->
                                move.from.stream().noneMatch(node.facts().addresses()::has))
                        .isPresent())
                .toList();
        return lost.size() == 1 ? Optional.of(lost.get(0).name()) : Optional.empty();
    }

    /** An initial-cluster with this member's entries moved. */
    public String applyToEntry(String initialCluster, String member) {
        String hosts = from.stream().map(Pattern::quote).collect(joining("|"));
        return initialCluster.replaceAll(
                "((?:^|,)" + Pattern.quote(member) + "=https?://)\\[?(?i:" + hosts + ")]?:",
                "$1" + (to.contains(":") ? "[" + to + "]" : to) + ":");
    }

    public List<Url> applyTo(List<Url> urls) {
        return urls.stream()
                .map(url -> url.network() && from.contains(Addresses.canonical(url.host()))
                        ? new Url(url.scheme(), to, url.port())
                        : url)
                .distinct()
                .toList();
    }

    public MemberTls applyTo(MemberTls member) {
        List<Url> metrics = member.policy().metricsUrls();
        return member.eachPort((side, port) ->
                        port.at(applyTo(port.listen()), applyTo(port.http()), applyTo(port.advertise())))
                .registeredAt(applyTo(member.registered()))
                .with(member.policy()
                        .with(
                                applyTo(metrics).equals(metrics)
                                        ? Map.of()
                                        : Map.of(Policy.METRICS_URLS, Url.join(applyTo(metrics)))));
    }
}
