package io.etcdtls.survey;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Url;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Who is connected to a member's peer port, read from the kernel's table. */
final class PeerCallers {
    private static final String ESTABLISHED = "01";

    private PeerCallers() {}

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

    static Set<String> parse(Output output, List<Url> listeners) {
        Set<String> own = output.rows("socket").stream().map(row -> row.get(0)).collect(Collectors.toSet());
        return output.rows("tcp").stream()
                .filter(row -> row.size() > 9 && row.get(3).equals(ESTABLISHED) && own.contains(row.get(9)))
                .filter(row -> listeners.stream()
                        .anyMatch(listener -> listener.covers(
                                SocketAddress.ofKernel(row.get(1)).url())))
                .map(row -> SocketAddress.ofKernel(row.get(2)).address())
                .collect(Collectors.toSet());
    }
}
