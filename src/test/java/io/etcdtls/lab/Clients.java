package io.etcdtls.lab;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reaches each member's client port by whichever scheme it serves, plain HTTP first. */
final class Clients {
    private final int members;
    private Path certFolder;

    Clients(int members) {
        this.members = members;
    }

    void useTls(Path folder) {
        certFolder = folder;
    }

    boolean isHealthy(int n) {
        return Http.plain()
                .get(n, Http.CLIENT_PORT, "/health")
                .or(() -> secure().flatMap(http -> http.get(n, Http.CLIENT_PORT, "/health")))
                .filter(body -> body.contains("\"true\""))
                .isPresent();
    }

    boolean leads(int n) {
        return termLedBy(n).isPresent();
    }

    /** The raft term, if this member is its leader. */
    Optional<Long> termLedBy(int n) {
        List<String> options;
        if (answers(Http.plain(), n)) {
            options = Etcdctl.plain(List.of(n));
        } else if (secure().filter(http -> answers(http, n)).isPresent()) {
            options = Etcdctl.secure(List.of(n), certFolder);
        } else {
            return Optional.empty();
        }
        // The fifth column is "is leader", and the seventh the term.
        String[] status =
                Etcdctl.run(options, List.of("endpoint", "status")).out().split(", ");
        return status.length > 6 && status[4].equals("true") ? Optional.of(Long.valueOf(status[6])) : Optional.empty();
    }

    Result etcdctl(List<String> args) {
        if (args.stream().anyMatch(arg -> arg.startsWith("--endpoints"))) {
            return Etcdctl.run(List.of(), args);
        }
        List<Integer> all = IntStream.rangeClosed(1, members).boxed().toList();
        List<Integer> plain = all.stream().filter(n -> answers(Http.plain(), n)).toList();
        if (plain.isEmpty()) {
            return Etcdctl.run(certFolder == null ? Etcdctl.plain(all) : Etcdctl.secure(all, certFolder), args);
        }
        return Etcdctl.run(Etcdctl.plain(plain), args);
    }

    private Optional<Http> secure() {
        return Optional.ofNullable(certFolder).flatMap(ClientTls::load).map(Http::secure);
    }

    private static boolean answers(Http http, int n) {
        return http.get(n, Http.CLIENT_PORT, "/version").isPresent();
    }
}
