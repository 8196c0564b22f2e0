package io.etcdtls.survey;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Url;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Who was seen on the members' client ports.
 *
 * @param gaps where short connections, or the scheme on a shared port, could not be seen
 */
public record ClientList(List<Client> clients, List<Gap> gaps, Duration watched) {
    public static final ClientList NONE = new ClientList(List.of(), List.of(), Duration.ZERO);

    /**
     * The connections from one address and process to one of a member's addresses.
     *
     * @param dialled the member's end; its scheme means nothing
     * @param scheme "http", "https" or "unknown"
     * @param mayBeProbe whether they came and went like the health checks of the member's own deployment
     */
    public record Client(
            String member,
            String address,
            Url dialled,
            String scheme,
            long connections,
            Optional<LocalProcess> process,
            boolean mayBeProbe) {
        Client times(long count) {
            return new Client(member, address, dialled, scheme, count, process, mayBeProbe);
        }

        public boolean plaintext() {
            return scheme.equals("http");
        }

        public boolean unknown() {
            return scheme.equals("unknown");
        }

        public String describe() {
            return address
                    + process.map(found -> ", " + found.label() + " on " + found.member() + "'s host")
                            .orElse("");
        }
    }

    /**
     * A client on a member's host.
     *
     * @param unit its systemd service, or empty
     */
    public record LocalProcess(String member, int pid, String name, String unit) {
        public String label() {
            return unit.isEmpty() ? name : name + " (" + unit + ")";
        }
    }

    public record Gap(String member, String reason, String remedy) {}

    /** Why the scheme of a member's client is unknown. */
    public Gap doubt(String member) {
        return gaps.stream()
                .filter(gap -> gap.member().equals(member))
                .findFirst()
                .orElse(
                        new Gap(
                                member,
                                "The port serves both schemes, and the connection was silent for "
                                        + Durations.format(watched) + ".",
                                "Watch for longer with etcdtls clients -f PLAN --watch 10m, or look at that client's settings."));
    }

    /** A silent connection may use either scheme, unless its address was seen on the other one and never on this. */
    public boolean mayUse(Client client, String scheme) {
        Set<String> seen = clients.stream()
                .filter(other -> other.address().equals(client.address()) && !other.unknown())
                .map(Client::scheme)
                .collect(Collectors.toSet());
        return client.unknown()
                ? seen.isEmpty() || seen.contains(scheme)
                : client.scheme().equals(scheme);
    }
}
