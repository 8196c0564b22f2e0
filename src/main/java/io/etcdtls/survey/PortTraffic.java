package io.etcdtls.survey;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Output;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What clients.sh printed on one member's host. */
record PortTraffic(String member, int pid, List<Url> listeners, List<Url> probed, Output output) {
    record Connection(SocketAddress client, SocketAddress server) {}

    /** A connection to a loopback address means something else on each host, so the member is part of it. */
    record Dial(Connection connection, String onlyOn) {
        static Dial of(Connection connection, String member) {
            return new Dial(connection, Addresses.isLoopback(connection.client().address()) ? member : "");
        }
    }

    /** The processes of this host that dial any member's client port. */
    Map<Dial, ClientList.LocalProcess> diallers() {
        Map<String, ClientList.LocalProcess> owners = new HashMap<>();
        for (List<String> row : output.rows("owner")) {
            if (row.size() == 4) {
                String name = Output.decode(row.get(2)).strip();
                String unit = unit(Output.decode(row.get(3)));
                owners.putIfAbsent(
                        row.get(0), new ClientList.LocalProcess(member, Integer.parseInt(row.get(1)), name, unit));
            }
        }
        Map<Dial, ClientList.LocalProcess> diallers = new HashMap<>();
        for (List<String> row : output.rows("dials")) {
            Connection connection =
                    new Connection(SocketAddress.ofKernel(row.get(0)), SocketAddress.ofKernel(row.get(1)));
            Optional.ofNullable(owners.get(row.get(2)))
                    .ifPresent(owner -> diallers.put(Dial.of(connection, member), owner));
        }
        return diallers;
    }

    private static String unit(String controlGroups) {
        return Arrays.stream(controlGroups.split("[/\n]"))
                .filter(part -> part.endsWith(".service") && !part.startsWith("user@"))
                .reduce((outer, inner) -> inner)
                .orElse("");
    }

    List<ClientList.Client> clients(Map<Dial, ClientList.LocalProcess> diallers) {
        Set<Connection> open = output.rows("open").stream()
                .map(row -> new Connection(SocketAddress.ofKernel(row.get(1)), SocketAddress.ofKernel(row.get(0))))
                .filter(connection -> !served(connection.server()).equals("none"))
                .collect(Collectors.toSet());
        Map<Connection, String> schemes = new HashMap<>();
        open.forEach(connection ->
                schemes.put(connection, served(connection.server()).replace("both", "unknown")));
        // The proof of TLS is the stricter one, so it wins.
        Stream.of("http", "https")
                .forEach(scheme -> proved(scheme).forEach(connection -> schemes.put(connection, scheme)));

        Set<Dial> own = diallers().entrySet().stream()
                .filter(dial -> dial.getValue().pid() == pid)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        Map<ClientList.Client, Long> counts = new HashMap<>();
        schemes.forEach((connection, scheme) -> {
            // etcd's JSON gateway is a client of its own port.
            if (!own.contains(Dial.of(connection, member))) {
                Optional<ClientList.LocalProcess> process =
                        Optional.ofNullable(diallers.get(Dial.of(connection, member)));
                boolean probe = mayBeProbe(connection)
                        && process.map(found -> found.name().equals("kubelet")).orElse(!open.contains(connection));
                String address = connection.client().address();
                Url dialled = connection.server().url();
                counts.merge(new ClientList.Client(member, address, dialled, scheme, 0, process, probe), 1L, Long::sum);
            }
        });
        return counts.entrySet().stream()
                .map(entry -> entry.getKey().times(entry.getValue()))
                .sorted(Comparator.comparing(ClientList.Client::describe).thenComparing(ClientList.Client::scheme))
                .toList();
    }

    private boolean mayBeProbe(Connection connection) {
        return connection.client().address().equals(connection.server().address())
                && probed.stream()
                        .anyMatch(url -> url.covers(connection.server().url()));
    }

    /** A packet may go either way, and the host may also be a client of other members. */
    private Stream<Connection> proved(String scheme) {
        HostAddresses own = HostAddresses.parse(output);
        return output.rows("flow").stream()
                .filter(row -> row.size() == 3 && row.get(0).equals(scheme))
                .flatMap(row -> {
                    SocketAddress from = SocketAddress.ofTcpdump(row.get(1));
                    SocketAddress to = SocketAddress.ofTcpdump(row.get(2));
                    return Stream.of(new Connection(from, to), new Connection(to, from));
                })
                .filter(connection -> endsHere(connection.server().url(), own));
    }

    private boolean endsHere(Url server, HostAddresses own) {
        boolean local = own.has(server.host()) || server.loopback();
        return listeners.stream()
                .filter(listener -> listener.covers(server))
                .anyMatch(listener -> local
                        || (!listener.wildcard()
                                && Addresses.literal(listener.host()).isPresent()));
    }

    private String served(SocketAddress server) {
        return Url.schemes(listeners.stream()
                .filter(listener -> listener.covers(server.url()))
                .toList());
    }

    Optional<ClientList.Gap> gap() {
        String lost = " So only open connections are seen there, and not their scheme on a port that serves both.";
        if (output.value("missing").isPresent()) {
            return Optional.of(new ClientList.Gap(
                    member, "The host of " + member + " has no tcpdump." + lost, "Install tcpdump on that host."));
        }
        // 124 is how timeout ends a capture that ran to its end.
        return output.rows("captured").stream()
                .filter(row -> !row.get(0).equals("124"))
                .findFirst()
                .map(row -> new ClientList.Gap(
                        member,
                        "tcpdump failed on the host of " + member + ": "
                                + output.value("complaint").orElse("exit status " + row.get(0)) + "." + lost,
                        "Check that root can run \"tcpdump -i any\" there."));
    }
}
