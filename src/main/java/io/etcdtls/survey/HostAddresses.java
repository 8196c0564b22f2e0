package io.etcdtls.survey;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The IP addresses of a host's interfaces.
 *
 * @param all empty where the host has not told
 */
public record HostAddresses(Set<String> all) {
    public static final HostAddresses UNKNOWN = new HostAddresses(Set.of());

    public static Script script() {
        return Script.resource(HostAddresses.class, "addresses.sh");
    }

    public static HostAddresses parse(Output output) {
        return new HostAddresses(output.rows("address").stream()
                .map(row -> Addresses.canonical(row.get(0)))
                .collect(Collectors.toSet()));
    }

    public boolean has(String host) {
        return all.contains(Addresses.canonical(host));
    }

    /** Whether the host is known to be without this address. Nothing is known of a name. */
    public boolean lacks(String host) {
        return !all.isEmpty() && Addresses.literal(host).isPresent() && !Addresses.isLoopback(host) && !has(host);
    }
}
