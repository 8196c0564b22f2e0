package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves a host with {@code ssh -G}, so that Include, Match and every default mean what they mean to OpenSSH. */
public final class SshConfig implements SshTarget.Resolver {
    private static final Pattern DESTINATION = Pattern.compile(
            "(?:ssh://)?(?:([\\w.$][\\w.$@-]*)@)?(?:\\[([\\w:.%]+)]|(\\w[\\w.-]*)|([0-9a-fA-F:]+:[0-9a-fA-F.]*))(?::(\\d{1,5}))?");
    private static final int MAX_JUMPS = 8;

    private final Optional<Path> file;
    private final Map<String, SshTarget> resolved = new ConcurrentHashMap<>();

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

    @Override
    public List<String> sshArguments(String alias) {
        Matcher parts = parse(alias);
        List<String> arguments = new ArrayList<>();
        file.ifPresent(path -> arguments.addAll(List.of("-F", path.toString())));
        arguments.addAll(parts.group(1) == null ? List.of() : List.of("-l", parts.group(1)));
        arguments.addAll(parts.group(5) == null ? List.of() : List.of("-p", parts.group(5)));
        arguments.addAll(List.of("--", host(parts)));
        return arguments;
    }

    private static Matcher parse(String alias) {
        Matcher parts = DESTINATION.matcher(alias);
        if (!parts.matches()) {
            throw Failure.invalid(
                    alias, "This is not an SSH destination.", "Give [USER@]HOST[:PORT], or a name from ~/.ssh/config.");
        }
        return parts;
    }

    private SshTarget resolve(String alias, List<String> through, int depth) {
        if (depth > MAX_JUMPS) {
            throw Failure.invalid(
                    alias, "Its ProxyJump settings go round in a circle.", "Correct them in ~/.ssh/config.");
        }
        String host = host(parse(alias));
        Map<String, List<String>> options = ask(alias, host);
        List<String> hops = through.isEmpty()
                ? options.getOrDefault("proxyjump", List.of()).stream()
                        .filter(list -> !list.equals("none"))
                        .flatMap(list -> Arrays.stream(list.split(",")))
                        .toList()
                : through;
        return new SshTarget(
                alias,
                host,
                options,
                hops.isEmpty()
                        ? Optional.empty()
                        : Optional.of(resolve(hops.get(hops.size() - 1), hops.subList(0, hops.size() - 1), depth + 1)));
    }

    private Map<String, List<String>> ask(String alias, String host) {
        try {
            return SshTools.run(
                            Stream.concat(Stream.of("ssh", "-G", "-T"), sshArguments(alias).stream())
                                    .toList(),
                            "")
                    .checked()
                    .lines()
                    .map(line -> line.split(" ", 2))
                    .filter(pair -> pair.length == 2)
                    .collect(Collectors.groupingBy(
                            pair -> pair[0], Collectors.mapping(pair -> pair[1], Collectors.toList())));
        } catch (IOException e) {
            throw Failure.invalid(
                    alias,
                    "The SSH configuration cannot be read with ssh -G: " + Failure.reason(e) + ".",
                    "Install the OpenSSH client, and check that \"ssh -G " + host + "\" works.");
        }
    }
}
