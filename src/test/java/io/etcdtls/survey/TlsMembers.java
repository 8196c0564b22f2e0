package io.etcdtls.survey;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.tls.Terms;
import io.etcdtls.tls.Wanted;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Members that exist only in memory, each with one pair and one CA file for both ports. No address is dialled. */
public final class TlsMembers {
    private static final String UNIT = """
        [Service]
        ExecStart=/usr/bin/etcd --name=NAME \\
          --listen-peer-urls=URL:2380 --initial-advertise-peer-urls=URL:2380 \\
          --listen-client-urls=URL:2379 --advertise-client-urls=URL:2379 FILES
        """;
    private static final String FILES =
            "--cert-file=/m.pem --key-file=/m-key.pem --trusted-ca-file=/ca.pem --peer-cert-file=/m.pem --peer-key-file=/m-key.pem --peer-trusted-ca-file=/ca.pem";

    private TlsMembers() {}

    public static Node plain(int n) {
        return node(n, "http", "", Map.of());
    }

    public static Node secure(int n, Pair pair, List<Certificate> trusted) {
        return node(
                n,
                "https",
                FILES,
                Map.of(
                        "/m.pem",
                        Certificate.pem(pair.chain()),
                        "/m-key.pem",
                        pair.key().key().orElseThrow().pem(),
                        "/ca.pem",
                        Certificate.pem(trusted)));
    }

    private static Node node(int n, String scheme, String flags, Map<String, String> certificates) {
        String url = scheme + "://192.0.2." + n;
        Map<String, String> files = new HashMap<>(certificates);
        files.put(
                "/etc/systemd/system/etcd.service",
                UNIT.replace("FILES", flags).replace("NAME", "m" + n).replace("URL", url));
        return MemoryHosts.node(
                new Member("a" + n, "m" + n, List.of(Url.parse(url + ":2380")), List.of(), false),
                MemoryHosts.files(files),
                Health.down("it was not asked"));
    }

    public static Survey cluster(String id, Optional<Api.Rights> rights, Node... nodes) {
        Membership membership = new Membership(
                id, Stream.of(nodes).flatMap(node -> node.member().stream()).toList());
        return new Survey(
                true,
                List.of(nodes),
                Optional.of(membership),
                List.of(),
                List.of(),
                Patroni.NONE,
                Optional.empty(),
                rights);
    }

    /** The same credentials for every port. */
    public static Supply offering(Survey survey, Pair pair, List<Certificate> trusted) {
        Credentials offered = Credentials.of(pair, PemFile.of("ca.pem", trusted));
        return supply(survey, (member, side) -> offered);
    }

    public static Supply supply(Survey survey, BiFunction<String, Side, Credentials> read) {
        return new Supply(
                survey.nodes().stream()
                        .collect(Collectors.toMap(
                                Node::name,
                                node -> Map.of(
                                        Side.PEER,
                                        read.apply(node.name(), Side.PEER),
                                        Side.CLIENT,
                                        read.apply(node.name(), Side.CLIENT)))),
                Optional.empty(),
                false,
                KubeadmChanges.NONE);
    }

    /** No change yet, with a canary and leave for downtime. */
    public static Wanted asObserved(Survey survey) {
        return Wanted.asObserved(survey, new Terms("", Duration.ofSeconds(1), true, Stop.AUTO));
    }

    /** Copies of hosts, as the members of one cluster. */
    public static Survey listed(Survey copies) {
        return cluster(
                "c",
                Optional.empty(),
                copies.nodes().stream()
                        .map(node -> new Node(
                                node.location(),
                                node.problem(),
                                Optional.of(new Member(
                                        node.name(),
                                        node.name(),
                                        node.settings().urls(Side.PEER.advertise()),
                                        List.of(),
                                        false)),
                                node.files(),
                                node.deployment(),
                                node.runtime(),
                                node.version(),
                                node.health(),
                                node.facts()))
                        .toArray(Node[]::new));
    }
}
