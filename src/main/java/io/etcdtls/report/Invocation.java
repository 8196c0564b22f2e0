package io.etcdtls.report;

import io.etcdtls.cluster.Redaction;
import io.etcdtls.cluster.Whoami;
import io.etcdtls.host.Script;
import io.etcdtls.planfile.Plan;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who ran which command, where and when.
 *
 * @param connection those of the arguments that say how to reach the cluster, which a later command needs too
 */
public record Invocation(
        String command,
        List<String> arguments,
        List<String> connection,
        String operator,
        Path folder,
        String release,
        Instant started) {
    public static Invocation now(String command, List<String> arguments, List<String> connection) {
        return new Invocation(
                command,
                arguments,
                connection,
                System.getProperty("user.name") + " on " + Whoami.machine()
                        + Optional.ofNullable(System.getenv("SUDO_USER"))
                                .map(user -> ", through sudo by " + user)
                                .orElse(""),
                Path.of("").toAbsolutePath(),
                Objects.requireNonNullElse(Invocation.class.getPackage().getImplementationVersion(), "(unpackaged)"),
                Instant.now());
    }

    String line() {
        return shell(arguments.stream());
    }

    /** Another command for the same cluster, ready to paste. */
    String onPlan(String other, Plan plan, String last) {
        return shell(Stream.of(List.of(other, "-f", plan.file().toString()), connection, List.of(last))
                .flatMap(List::stream));
    }

    private static String shell(Stream<String> arguments) {
        // Word by word, or the path after --password-file would pass for a password.
        return arguments
                .map(Redaction::ofHostText)
                .map(word -> word.matches("[\\w@%+=:,./-]+") ? word : Script.quote(word))
                .collect(Collectors.joining(" ", "etcdtls ", ""))
                // etcdctl's habit of NAME:PASSWORD. It is hidden up to the next option.
                .replaceAll("('?--user[= ]'?[^\\s:]*:)(?:(?! --).)*", "$1(hidden)");
    }
}
