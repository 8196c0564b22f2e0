package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves a host with {@code ssh -G}, so that Include, Match and every default mean what they mean to OpenSSH. */
public final class SshConfig implements SshTarget.Resolver {
    private static final Pattern DESTINATION = Pattern.compile(
            "(?:ssh://)?(?:([\\w.$][\\w.$@-]*)@)?(?:\\[([\\w:.%]+)]|(\\w[\\w.-]*)|([0-9a-fA-F:]+:[0-9a-fA-F.]*))(?::(\\d{1,5}))?");
    private static final int MAX_JUMPS = 8;

    private final Optional<Path> file;
    private final Map<String, SshTarget> resolved = new ConcurrentHashMap<>();
    private final String home = System.getProperty("user.home");

    public SshConfig(Optional<Path> file) {
        this.file = file;
    }

    public static boolean isDestination(String text) {
        return DESTINATION.matcher(text).matches();
    }

    /** The host and port as they are written, whatever the configuration makes of them. */
    static Optional<InetSocketAddress> written(String alias) {
        return Optional.of(DESTINATION.matcher(alias))
                .filter(Matcher::matches)
                .map(parts -> InetSocketAddress.createUnresolved(
                        host(parts), parts.group(5) == null ? 22 : Math.min(65535, Integer.parseInt(parts.group(5)))));
    }

    private static String host(Matcher parts) {
        return Stream.of(parts.group(2), parts.group(3), parts.group(4))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }

    @Override
    public SshTarget resolve(String alias) {
        SshTarget target = resolved.get(alias);
        if (target == null) {
            target = resolve(alias, List.of(), 0);
            resolved.put(alias, target);
        }
        return target;
    }

    private SshTarget resolve(String alias, List<String> through, int depth) {
        Matcher parts = DESTINATION.matcher(alias);
        if (!parts.matches() || depth > MAX_JUMPS) {
            throw Failure.invalid(
                    alias,
                    depth > MAX_JUMPS
                            ? "Its ProxyJump settings go round in a circle."
                            : "This is not an SSH destination.",
                    "Give [USER@]HOST[:PORT], or a name from ~/.ssh/config.");
        }
        String host = host(parts);
        Map<String, List<String>> options = ask(alias, host, parts.group(1), parts.group(5));
        Function<String, Optional<String>> option =
                key -> options.getOrDefault(key, List.of()).stream().findFirst().filter(value -> !value.equals("none"));
        String hostName = option.apply("hostname").orElse(host);
        String user = option.apply("user").orElse("");
        String port = option.apply("port").orElse("22");
        UnaryOperator<String> expand = text -> text.replaceFirst("^~/", "%d/")
                .replace("%h", hostName)
                .replace("%r", user)
                .replace("%p", port)
                .replace("%n", host)
                .replace("%u", System.getProperty("user.name"))
                .replace("%d", home)
                .replace("%%", "%");
        List<String> hops = through.isEmpty()
                ? option.apply("proxyjump")
                        .map(list -> List.of(list.split(",")))
                        .orElse(List.of())
                : through;
        String agent =
                options.getOrDefault("identityagent", List.of("SSH_AUTH_SOCK")).get(0);
        return new SshTarget(
                alias,
                hostName,
                Integer.parseInt(port),
                user,
                option.apply("hostkeyalias").orElse(port.equals("22") ? hostName : "[" + hostName + "]:" + port),
                options.getOrDefault("identityfile", List.of()).stream()
                        .map(expand)
                        .map(Path::of)
                        .toList(),
                option.apply("identitiesonly").filter("yes"::equals).isPresent(),
                agent.matches("SSH_AUTH_SOCK|\\$\\w+")
                        ? Optional.ofNullable(System.getenv(agent.replace("$", "")))
                        : option.apply("identityagent").map(expand),
                Stream.of("userknownhostsfile", "globalknownhostsfile")
                        .flatMap(key -> option.apply(key).stream())
                        .flatMap(list -> Arrays.stream(list.split(" (?=[/~%])")))
                        .map(expand)
                        .map(Path::of)
                        .toList(),
                hops.isEmpty()
                        ? Optional.empty()
                        : Optional.of(resolve(hops.get(hops.size() - 1), hops.subList(0, hops.size() - 1), depth + 1)),
                option.apply("proxycommand").map(expand));
    }

    private Map<String, List<String>> ask(String alias, String host, @Nullable String user, @Nullable String port) {
        List<String> command = new ArrayList<>(List.of("ssh", "-G", "-T"));
        file.ifPresent(path -> command.addAll(List.of("-F", path.toString())));
        command.addAll(user == null ? List.of() : List.of("-l", user));
        command.addAll(port == null ? List.of() : List.of("-p", port));
        command.addAll(List.of("--", host));
        try {
            Process ssh = new ProcessBuilder(command).redirectErrorStream(true).start();
            try {
                String printed = Parallel.within(Duration.ofSeconds(20), () -> {
                    String text = new String(ssh.getInputStream().readAllBytes(), UTF_8);
                    return new Output(ssh.waitFor(), text, text).checked();
                });
                return printed.lines()
                        .map(line -> line.split(" ", 2))
                        .filter(pair -> pair.length == 2)
                        .collect(Collectors.groupingBy(
                                pair -> pair[0], Collectors.mapping(pair -> pair[1], Collectors.toList())));
            } finally {
                ssh.destroy();
            }
        } catch (IOException e) {
            throw Failure.invalid(
                    alias,
                    "The SSH configuration cannot be read with ssh -G: " + Failure.reason(e) + ".",
                    "Install the OpenSSH client, and check that \"ssh -G " + host + "\" works.");
        }
    }
}
