package io.etcdtls.cluster;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A URL as etcd takes it: scheme, host and port. Its host has no brackets, which some releases take around any host. */
public record Url(String scheme, String host, int port) {
    private static final Pattern NETWORK = Pattern.compile(
            "(https?)://(?:\\[([0-9a-fA-F:.]+(?:%25[\\w.-]+)?|[\\w.-]+)]|([\\w.-]*)):(\\d{1,5})",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern SOCKET = Pattern.compile("(unixs?)://([\\w./:@-]+)");

    // Nearly every check asks for a member's URLs, so each list is parsed once.
    private static final Map<String, List<Url>> LISTS = new ConcurrentHashMap<>();

    /** Strict, because etcd stores whatever {@code member update} sends and a path can panic the peers. */
    public static Url parse(String text) {
        Matcher socket = SOCKET.matcher(text.strip());
        if (socket.matches()) {
            return new Url(socket.group(1), socket.group(2), 0);
        }
        Matcher url = NETWORK.matcher(text.strip());
        if (!url.matches()
                || Integer.parseInt(url.group(4)) > 65535
                || (url.group(2) != null
                        && url.group(2).matches(".*[:%].*")
                        && !(url.group(2).contains(":")
                                && Addresses.literal(url.group(2)).isPresent()))) {
            throw new IllegalArgumentException(
                    "\"" + text + "\" is not of the form http(s)://HOST:PORT, with no path or trailing slash");
        }
        return new Url(
                url.group(1).toLowerCase(Locale.ROOT),
                url.group(2) != null ? url.group(2) : url.group(3),
                Integer.parseInt(url.group(4)));
    }

    public static List<Url> parseList(String text) {
        return text.isBlank()
                ? List.of()
                : LISTS.computeIfAbsent(
                        text,
                        list -> Arrays.stream(list.split(",", -1))
                                .map(Url::parse)
                                .toList());
    }

    public static String join(Collection<Url> urls) {
        return urls.stream().map(Url::toString).collect(joining(","));
    }

    /** etcd sorts URL lists, so their order carries no meaning. */
    public static boolean same(Collection<Url> some, Collection<Url> others) {
        return some.containsAll(others) && others.containsAll(some);
    }

    /** "http", "https", "both" or "none", for a table. */
    public static String schemes(Collection<Url> urls) {
        boolean secure = urls.stream().anyMatch(Url::secure);
        if (urls.stream().anyMatch(Url::plain)) {
            return secure ? "both" : "http";
        }
        return secure ? "https" : "none";
    }

    public boolean secure() {
        return scheme.equals("https");
    }

    public boolean plain() {
        return scheme.equals("http");
    }

    public boolean network() {
        return secure() || plain();
    }

    public boolean loopback() {
        return Addresses.isLoopback(host);
    }

    public boolean wildcard() {
        return host.isEmpty()
                || Addresses.literal(host)
                        .filter(InetAddress::isAnyLocalAddress)
                        .isPresent();
    }

    /** A Unix socket is left as it is. */
    public Url https() {
        return plain() ? new Url("https", host, port) : this;
    }

    public Url http() {
        return secure() ? new Url("http", host, port) : this;
    }

    public Url withPort(int other) {
        return new Url(scheme, host, other);
    }

    /** Where a process on the same host reaches this listener. */
    public Url local() {
        return wildcard() ? new Url(scheme, host.contains(":") ? "::1" : "127.0.0.1", port) : this;
    }

    /** Whether this listener may take a connection to the other URL. A name may stand for any address. */
    public boolean covers(Url other) {
        boolean named = Addresses.literal(host).isEmpty()
                || Addresses.literal(other.host).isEmpty();
        return port == other.port
                && (wildcard()
                        || Addresses.canonical(host).equals(Addresses.canonical(other.host))
                        || (named && loopback() == other.loopback()));
    }

    public String authority() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return scheme + "://" + (network() ? authority() : host);
    }
}
