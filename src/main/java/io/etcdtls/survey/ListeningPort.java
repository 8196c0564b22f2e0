package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One port number that a member listens on, or its Unix sockets, with the URLs that share it. */
public record ListeningPort(Kind kind, List<Url> urls) {
    /** The HTTP and metrics listeners take the client side's TLS settings. */
    public enum Kind {
        PEER(Side.PEER, Side.PEER.listen()),
        CLIENT(Side.CLIENT, Side.CLIENT.listen()),
        HTTP(Side.CLIENT, Settings.HTTP_LISTENERS),
        METRICS(Side.CLIENT, "listen-metrics-urls");

        public final Side side;
        private final String setting;

        Kind(Side side, String setting) {
            this.side = side;
            this.setting = setting;
        }
    }

    public static List<ListeningPort> of(Settings settings) {
        return Arrays.stream(Kind.values())
                .flatMap(kind -> settings.urls(kind.setting).stream()
                        .collect(Collectors.groupingBy(Url::port, TreeMap::new, Collectors.toList()))
                        .values()
                        .stream()
                        .map(urls -> new ListeningPort(kind, urls)))
                .toList();
    }

    /** Zero for Unix sockets. */
    public int number() {
        return urls.get(0).port();
    }

    public boolean servesTls() {
        return urls.stream().anyMatch(ListeningPort::encrypted);
    }

    public boolean takesPlaintext() {
        return !urls.stream().allMatch(ListeningPort::encrypted);
    }

    private static boolean encrypted(Url url) {
        return url.secure() || url.scheme().equals("unixs");
    }
}
