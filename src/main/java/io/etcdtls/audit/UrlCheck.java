package io.etcdtls.audit;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Setting;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.WithoutRoot;
import java.util.List;
import java.util.stream.Stream;

/** Do the listened, advertised and registered URLs agree? */
final class UrlCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        node.settings().all().forEach((key, setting) -> {
            if (key.endsWith("-urls") && node.reads(key) && !setting.value().contains(SourceText.UNKNOWN)) {
                parses(key, setting, report);
            }
        });
        for (Side side : Side.values()) {
            List<Url> listeners = node.settings().listeners(side).stream()
                    .filter(Url::network)
                    .toList();
            if (!listeners.isEmpty() && !loopbackOnly(outlook, node, side, listeners, report)) {
                compare(outlook, node, side, listeners, report);
            }
        }
        String advertise = Side.PEER.advertise();
        if (node.member().isPresent()
                && node.settings().has(advertise)
                && !Url.same(node.registered(), node.settings().urls(advertise))) {
            report.warning(
                    FindingId.URL_SCHEME,
                    node.where(advertise),
                    "The cluster knows this member as " + Url.join(node.registered()) + ", but it advertises "
                            + node.settings().value(advertise)
                            + ". Only the registered URL counts after the first start.",
                    "Make the two agree.");
        }
    }

    /** Reports a list of URLs that is malformed. */
    static boolean parses(String key, Setting setting, Report report) {
        try {
            Url.parseList(setting.value());
            return true;
        } catch (IllegalArgumentException e) {
            report.error(
                    FindingId.URL_INVALID,
                    setting.where(),
                    key + " is malformed: " + e.getMessage() + ".",
                    "Correct it. In an environment file a trailing comment is part of the value, and docker keeps quotes too.");
            return false;
        }
    }

    private static boolean loopbackOnly(Outlook outlook, Node node, Side side, List<Url> listeners, Report report) {
        if (!listeners.stream().allMatch(Url::loopback)) {
            return false;
        }
        List<Link> incoming = outlook.survey().links().stream()
                .filter(link -> link.to().equals(node.name()))
                .toList();
        boolean promised = node.publicUrls(side).stream().anyMatch(url -> !url.loopback());
        // A lone member that was given no peer settings has no peer to be reached by.
        boolean lone = !promised
                && outlook.survey().nodes().size() == 1
                && Stream.of(side.listen(), "initial-cluster", "discovery", "discovery-srv")
                        .noneMatch(node.settings()::has);
        if (side == Side.PEER && lone) {
            return false;
        }
        if (side == Side.PEER ? incoming.isEmpty() || !incoming.stream().allMatch(Link::works) : promised) {
            report.errorIf(
                    side == Side.PEER
                            && (promised
                                    || outlook.survey().nodes().size() > 1
                                    || node.settings().initialCluster().size() > 1),
                    FindingId.LISTEN_LOOPBACK,
                    node.where(side.listen()),
                    "The " + side.label() + " port listens on " + Url.join(listeners)
                            + " only, which no other host can reach.",
                    "Set " + side.listen() + " to this host's address or, behind a published port, to 0.0.0.0.");
        }
        return promised;
    }

    private static void compare(Outlook outlook, Node node, Side side, List<Url> listeners, Report report) {
        // A published port leads to a listener with another address, and maybe another number.
        boolean published = node.ownNetwork()
                || node.runtime().withoutRoot().filter(WithoutRoot::inContainer).isPresent();
        for (Url url : node.publicUrls(side)) {
            boolean renumbered = published && listeners.stream().noneMatch(listener -> listener.port() == url.port());
            List<Url> onPort = listeners.stream()
                    .filter(listener -> renumbered ? !listener.loopback() : listener.port() == url.port())
                    .toList();
            List<Url> covering =
                    onPort.stream().filter(listener -> listener.covers(url)).toList();
            boolean binding = side == Side.CLIENT
                    || node.member().isEmpty()
                    || node.registered().contains(url);
            if (binding
                    && !onPort.isEmpty()
                    && (covering.isEmpty() ? onPort : covering)
                            .stream().noneMatch(listener -> listener.scheme().equals(url.scheme()))) {
                report.errorIf(
                        side == Side.PEER || outlook.wanted().isEmpty(),
                        FindingId.URL_SCHEME,
                        node.where(side.listen()),
                        (side == Side.PEER ? "Peers dial " : "Clients are sent to ") + url
                                + ", but that port listens with " + (url.secure() ? "http" : "https") + "."
                                + (side == Side.PEER ? " Old connections hide this until a restart." : ""),
                        side == Side.PEER
                                ? "Run etcdtls resume if one of our runs is unfinished, and etcdtls rescue otherwise."
                                : "Make " + side.advertise() + " and " + side.listen() + " agree.");
            } else if (binding && covering.isEmpty() && !published) {
                report.warning(
                        FindingId.URL_SCHEME,
                        node.where(side.listen()),
                        "Nothing in " + side.listen() + " matches " + url + ".",
                        "Make them agree, unless address translation lies between.");
            }
        }
    }
}
