package io.etcdtls.rollout;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Tunnel;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberLog;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a member's log for clients that a step has locked out. */
final class Canary {
    private static final Duration MARKER_DEADLINE = Duration.ofSeconds(10);
    private static final Pattern ADDRESS =
            Pattern.compile("(?:\"remote-addr\":|rejected connection from )\"([^\"]+):\\d+\"");
    private static final Pattern PLAINTEXT = Pattern.compile("does not look like a TLS handshake|oversized record");
    // A client may refuse our new chain before we can refuse its own, and each TLS library says so with another alert.
    private static final Pattern OLD_CA = Pattern.compile(
            "x509: |remote error: tls: ([a-z ]*certificate|error decrypting)|didn't provide a certificate"
                    // The refusals of tls-min-version, cipher-suites and the allowed names.
                    + "|unsupported versions|no cipher suite supported|authentication failed");
    // OpenSSL sends its alert unencrypted, which Go reads as a bad record. So does a client that merely gives up on a
    // slow handshake, but that one gets in when it tries again.
    private static final String BAD_RECORD = "bad record MAC";
    private static final int BAD_RECORDS = 3;

    private Canary() {}

    /** Returns what failed, if anything did. */
    static Optional<String> watch(LiveMember member, Step.Canary kind, Optional<String> since, Duration time)
            throws IOException {
        Settings settings = member.runtime().settings();
        List<Url> listeners = settings.listeners(Side.CLIENT);
        Optional<Url> closed =
                listeners.stream().filter(Url::secure).min(Comparator.comparing(url -> listeners.contains(url.http())));
        if (closed.isEmpty()) {
            return Optional.empty();
        }
        Optional<String> position = since.isPresent()
                ? since
                : member.host().run(MemberLog.position(member)).value("position");
        try {
            Probes.marker(member.dialer(), closed.get().local(), Duration.ofSeconds(2));
        } catch (Tunnel.Unavailable e) {
            throw e;
        } catch (IOException e) {
            // The marker connection is meant to be refused. Its line in the log proves that refusals are logged.
            member.disconnect();
        }
        long start = System.nanoTime();
        while (true) {
            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
            List<String> log = MemberLog.lines(member.host().run(MemberLog.read(member, settings, position)));
            List<String> rejected = rejected(log, kind);
            if (!rejected.isEmpty()) {
                return Optional.of(client(kind) + " was rejected, from " + String.join(", ", rejected));
            }
            boolean marked = log.stream().anyMatch(line -> line.contains(Probes.MARKER_IN_LOG));
            if (elapsed.compareTo(marked ? time : MARKER_DEADLINE) >= 0) {
                return marked
                        ? Optional.empty()
                        : Optional.of(
                                "its log did not show our marker connection, so it would not show a rejected client either (check its log level and log-file, or set the canary to 0s)");
            }
            Parallel.sleep(Duration.ofMillis(250));
        }
    }

    static List<String> rejected(List<String> log, Step.Canary kind) {
        Map<String, List<String>> byAddress = log.stream()
                .filter(line -> line.contains("rejected connection") && !line.contains("on peer endpoint"))
                .collect(Collectors.groupingBy(
                        line -> ADDRESS.matcher(line)
                                .results()
                                .map(found -> found.group(1))
                                .findFirst()
                                .orElse("an unknown address"),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return byAddress.entrySet().stream()
                .filter(client -> lockedOut(client.getValue(), kind))
                .map(Map.Entry::getKey)
                .limit(10)
                .toList();
    }

    private static String client(Step.Canary kind) {
        return switch (kind) {
            case PLAINTEXT -> "a plaintext client";
            case OLD_CA -> "a TLS client";
            case ANY, NONE -> "a client";
        };
    }

    private static boolean lockedOut(List<String> lines, Step.Canary kind) {
        if (kind == Step.Canary.ANY) {
            return lockedOut(lines, Step.Canary.PLAINTEXT) || lockedOut(lines, Step.Canary.OLD_CA);
        }
        return kind == Step.Canary.PLAINTEXT
                ? lines.stream().anyMatch(PLAINTEXT.asPredicate())
                : lines.stream().anyMatch(OLD_CA.asPredicate())
                        || lines.stream()
                                        .filter(line -> line.contains(BAD_RECORD))
                                        .count()
                                >= BAD_RECORDS;
    }
}
