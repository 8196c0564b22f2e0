package io.etcdtls.survey;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Who is connected to a member's client port, read from the kernel's table. */
public final class ClientConnections {
    /** The scheme is "http", "https", or "unknown" on a port that serves both. */
    public record Client(String address, int port, String scheme, long connections) {}

    private static final String ESTABLISHED = "01";

    private ClientConnections() {}

    /** The member's own connections to itself, for its JSON gateway, are left out. */
    public static List<Client> of(LiveMember member) throws IOException {
        if (member.runtime().process().isEmpty()) {
            return List.of();
        }
        member.disconnect();

        List<Url> listeners = member.runtime().settings().listeners(Side.CLIENT).stream()
                .filter(Url::network)
                .toList();
        return parse(
                member.host()
                        .run(Script.of("sleep 0.2")
                                .then(table(member.runtime().process().get().pid(), listeners))),
                listeners);
    }

    /** Prints what {@link #parse} reads, from the process's own network. */
    static Script table(int pid, List<Url> listeners) {
        String folder = "/proc/" + pid;
        String ports = listeners.stream()
                .map(url -> String.format(":%04X ", url.port()))
                .collect(joining("|"));
        return Script.of(
                "ls -l {}/fd | sed -n 's/.*socket:.\\([0-9]*\\).*/socket \\1/p'; cat {}/net/tcp {}/net/tcp6 2>/dev/null | grep -E {} | sed 's/^/tcp /; s/  */ /g'",
                folder,
                folder,
                folder,
                ports);
    }

    static List<Client> parse(Output output, List<Url> listeners) {
        Set<String> own = output.rows("socket").stream().map(row -> row.get(0)).collect(Collectors.toSet());
        List<List<String>> open = output.rows("tcp").stream()
                .filter(row -> row.size() > 9 && row.get(3).equals(ESTABLISHED) && own.contains(row.get(9)))
                .toList();
        Set<String> ownEnds =
                open.stream().map(row -> address(row.get(1)) + port(row.get(1))).collect(Collectors.toSet());
        Map<Client, Long> counts = new LinkedHashMap<>();
        for (List<String> row : open) {
            Url local = new Url("http", address(row.get(1)), port(row.get(1)));
            String scheme = Url.schemes(listeners.stream()
                    .filter(listener -> listener.covers(local))
                    .toList());
            if (!scheme.equals("none") && !ownEnds.contains(address(row.get(2)) + port(row.get(2)))) {
                counts.merge(
                        new Client(address(row.get(2)), local.port(), scheme.equals("both") ? "unknown" : scheme, 0),
                        1L,
                        Long::sum);
            }
        }
        return counts.entrySet().stream()
                .map(entry -> new Client(
                        entry.getKey().address(),
                        entry.getKey().port(),
                        entry.getKey().scheme(),
                        entry.getValue()))
                .sorted(Comparator.comparing(Client::address))
                .toList();
    }

    /** The kernel prints an address as little-endian words. */
    private static String address(String field) {
        ByteBuffer bytes = ByteBuffer.wrap(HexFormat.of().parseHex(field.substring(0, field.indexOf(':'))));
        for (int word = 0; word < bytes.capacity(); word += 4) {
            bytes.putInt(word, Integer.reverseBytes(bytes.getInt(word)));
        }
        try {
            return Addresses.text(InetAddress.getByAddress(bytes.array()));
        } catch (UnknownHostException e) {
            return field;
        }
    }

    private static int port(String field) {
        return Integer.parseInt(field.substring(field.indexOf(':') + 1), 16);
    }
}
