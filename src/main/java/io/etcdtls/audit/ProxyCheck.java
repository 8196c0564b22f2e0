package io.etcdtls.audit;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.survey.Node;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Would etcd dial a peer through a proxy? It follows Go's rules for the proxy variables. */
final class ProxyCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        List<Url> peers = outlook.survey()
                .membership()
                .map(list -> list.members().stream()
                        .filter(member -> !member.name().equals(node.name()))
                        .flatMap(member -> member.peerUrls().stream()))
                .orElseGet(() -> node.settings().initialCluster().entrySet().stream()
                        .filter(entry -> !entry.getKey().equals(node.name()))
                        .flatMap(entry -> entry.getValue().stream()))
                .filter(Url::network)
                .toList();
        boolean securing = outlook.toSecure(node, Side.PEER);
        // The files come first: they name the line, and they are what the next start gets.
        for (StartCommand call : Stream.concat(
                        node.deployment().command().stream(),
                        node.runtime().process().map(EtcdProcess::command).stream())
                .toList()) {
            boolean found = false;
            for (String name : List.of("HTTPS_PROXY", "HTTP_PROXY")) {
                String exceptions =
                        variable(call, "NO_PROXY").map(SourceText::text).orElse("");
                List<Url> proxied = peers.stream()
                        .filter(url -> name.equals("HTTPS_PROXY") ? url.secure() || securing : url.plain())
                        .filter(url -> !bypasses(url, exceptions))
                        .toList();
                Optional<SourceText> proxy = variable(call, name);
                if (proxy.isPresent()
                        && (!proxied.isEmpty()
                                || (peers.isEmpty() && !outlook.survey().live() && exceptions.isEmpty()))) {
                    String hosts = proxied.stream().map(Url::host).distinct().collect(joining(","));
                    // The proxy's URL may hold a password, so it is not quoted.
                    report.errorIf(
                            !proxied.isEmpty(),
                            FindingId.PROXY_ENVIRONMENT,
                            proxy.get().where(),
                            name
                                    + " is set for etcd, so it dials its peers through the proxy, and they see the proxy's address.",
                            "Remove it, or add " + (hosts.isEmpty() ? "the peers" : hosts)
                                    + " to NO_PROXY, and apply that with etcdtls restart.");
                    found = true;
                }
            }
            if (found) {
                return;
            }
        }
    }

    private static Optional<SourceText> variable(StartCommand call, String name) {
        return Stream.of(name, name.toLowerCase(Locale.ROOT))
                .map(call.variables()::get)
                .filter(value -> value != null && !value.text().isEmpty())
                .findFirst();
    }

    static boolean bypasses(Url url, String exceptions) {
        return url.loopback()
                || Arrays.stream(exceptions.toLowerCase(Locale.ROOT).split(","))
                        .map(String::strip)
                        .filter(rule -> !rule.isEmpty())
                        .anyMatch(rule -> matches(url, rule));
    }

    private static boolean matches(Url url, String rule) {
        String host = Addresses.canonical(url.host());
        Optional<InetAddress> address = Addresses.literal(host);
        if (rule.matches(".+/\\d{1,3}")) {
            String[] network = rule.split("/");
            Optional<InetAddress> base = Addresses.literal(network[0]);
            int bits = Integer.parseInt(network[network.length - 1]);
            return address.isPresent()
                    && base.isPresent()
                    && Addresses.within(address.get().getAddress(), base.get().getAddress(), bits);
        }
        String name = Addresses.literal(rule).isPresent()
                ? rule
                : rule.replaceFirst(":" + url.port() + "$", "")
                        .replaceAll("[\\[\\]]", "")
                        .replaceFirst("^\\*\\.", ".");
        return rule.equals("*")
                || host.equals(Addresses.canonical(name))
                || (address.isEmpty() && host.endsWith(name.startsWith(".") ? name : "." + name));
    }
}
