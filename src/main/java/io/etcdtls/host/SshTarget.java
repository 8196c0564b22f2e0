package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How to log in to one host.
 *
 * @param host the name as it was typed, without user and port
 * @param options as {@code ssh -G} prints them, by their lower-case names
 */
public record SshTarget(String alias, String host, Map<String, List<String>> options, Optional<SshTarget> jump) {
    private static final Pattern TOKEN = Pattern.compile("%.|\\$\\{\\w+}");

    /** Turns what the operator typed into a target. */
    public interface Resolver {
        SshTarget resolve(String alias);

        /** The arguments with which ssh reaches it. */
        default List<String> sshArguments(String alias) {
            return List.of("--", alias);
        }
    }

    Optional<String> option(String key) {
        return options.getOrDefault(key, List.of()).stream().findFirst().filter(value -> !value.equals("none"));
    }

    boolean enabled(String key) {
        return option(key)
                .filter(value -> value.equals("yes") || value.equals("true"))
                .isPresent();
    }

    String hostName() {
        return option("hostname").orElse(host);
    }

    int port() {
        return Integer.parseInt(option("port").orElse("22"));
    }

    String user() {
        return option("user").orElse("");
    }

    /** The name that a host certificate must list. */
    String principal() {
        return option("hostkeyalias").orElse(hostName()).toLowerCase(Locale.ROOT);
    }

    /** The name under which known_hosts lists it. */
    String keyName() {
        return option("hostkeyalias").isPresent() ? principal() : withPort(principal());
    }

    String withPort(String name) {
        return port() == 22 ? name : "[" + name + "]:" + port();
    }

    /** Whether a list of algorithms, such as "ciphers", has this one. A list that is not given has all. */
    boolean allows(String list, String algorithm) {
        return option(list)
                .map(names -> List.of(names.split(",")).contains(algorithm))
                .orElse(true);
    }

    List<Path> paths(String key) {
        return options.getOrDefault(key, List.of()).stream()
                .flatMap(value ->
                        key.endsWith("knownhostsfile") ? Arrays.stream(value.split(" (?=[/~%])")) : Stream.of(value))
                .filter(value -> !value.equals("none"))
                .map(value -> Path.of(expand(
                        value.replaceFirst("^~(" + Pattern.quote(System.getProperty("user.name")) + ")?/", "%d/"),
                        Map.of())))
                .toList();
    }

    Optional<String> agentSocket() {
        String agent =
                options.getOrDefault("identityagent", List.of("SSH_AUTH_SOCK")).get(0);
        return agent.matches("SSH_AUTH_SOCK|\\$\\w+")
                ? Optional.ofNullable(System.getenv(agent.replace("$", "")))
                : paths("identityagent").stream().findFirst().map(Path::toString);
    }

    /** A shell runs it, and expands its variables itself. */
    Optional<String> proxyCommand() {
        return option("proxycommand")
                .map(command -> TOKEN.matcher(command)
                        .replaceAll(token -> Matcher.quoteReplacement(
                                token.group().startsWith("%") ? expand(token.group(), Map.of()) : token.group())));
    }

    /** In one pass, so that a value is never taken for a token. */
    String expand(String text, Map<Character, String> more) {
        return TOKEN.matcher(text).replaceAll(found -> {
            String token = found.group();
            String value = token.startsWith("$")
                    ? System.getenv(token.substring(2, token.length() - 1))
                    : more.containsKey(token.charAt(1)) ? more.get(token.charAt(1)) : token(token.charAt(1));
            if (value == null) {
                throw Failure.refused(
                        alias,
                        "The SSH configuration uses " + token + " in " + text + ", and it has no value.",
                        "Set that variable.");
            }
            return Matcher.quoteReplacement(value);
        });
    }

    private String token(char letter) {
        return switch (letter) {
            case '%' -> "%";
            case 'd' -> System.getProperty("user.home");
            case 'h' -> hostName();
            case 'i' -> Long.toString(new com.sun.security.auth.module.UnixSystem().getUid());
            case 'j' -> option("proxyjump").orElse("");
            case 'k' -> option("hostkeyalias").orElse(host);
            case 'L' -> ThisMachine.name().replaceFirst("\\..*", "");
            case 'l' -> ThisMachine.name();
            case 'n' -> host;
            case 'p' -> Integer.toString(port());
            case 'r' -> user();
            case 'u' -> System.getProperty("user.name");
            // ssh -G has expanded some paths already, and a sign that is left belongs to the name.
            default -> "%" + letter;
        };
    }

    /** Whether the SSH configuration says anything special about how to reach this name. */
    public boolean configured() {
        return !hostName().equalsIgnoreCase(alias)
                || port() != 22
                || jump.isPresent()
                || option("proxycommand").isPresent();
    }
}
