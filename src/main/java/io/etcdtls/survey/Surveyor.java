package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Api;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Parallel;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Surveys the connected hosts. Nothing here changes a host. */
public final class Surveyor {
    private final ClusterHosts clusterHosts;

    public Surveyor(ClusterHosts clusterHosts) {
        this.clusterHosts = clusterHosts;
    }

    public Survey survey() {
        Optional<Membership> membership = clusterHosts.membership();
        List<Member> members = membership.map(Membership::members).orElse(List.of());
        CompletableFuture<List<Link>> links = Parallel.start(() -> links(clusterHosts.members(), members, Map.of()));
        Optional<LiveMember> serving = clusterHosts.found().stream()
                .filter(seen ->
                        seen.health().serving() && seen.health().membership().isPresent())
                .flatMap(seen -> seen.live().stream())
                .findFirst();
        CompletableFuture<Optional<List<String>>> alarms = Parallel.start(() -> ask(serving, Api::alarms));
        CompletableFuture<Optional<Api.Rights>> rights = Parallel.start(() -> ask(serving, Api::rights));
        CompletableFuture<Patroni> patroni = Parallel.start(() -> serving.isEmpty()
                ? Patroni.NONE
                : ask(serving, Patroni::find)
                        .orElse(new Patroni(List.of(), Optional.of("the member cannot be reached"))));
        CompletableFuture<Optional<String>> v2 = Parallel.start(() -> V2Store.describe(clusterHosts.found().stream()
                .filter(seen -> seen.health().serving())
                .flatMap(seen -> seen.live().stream())
                .toList()));
        List<Node> nodes =
                SourceAddresses.asSeen(Parallel.map(clusterHosts.found(), seen -> node(seen, members)), this::live);
        return new Survey(
                true,
                nodes,
                membership,
                Parallel.await(links),
                Parallel.await(alarms).orElse(List.of()),
                Parallel.await(patroni),
                Parallel.await(v2),
                Parallel.await(rights));
    }

    /** Every ordered pair of members, each on a new connection. */
    public static List<Link> links(List<LiveMember> diallers, List<Member> members, Map<String, Certificate> expected) {
        List<Supplier<Link>> probes = new ArrayList<>();
        for (LiveMember from : diallers) {
            members.stream()
                    .filter(to -> to.started() && !to.name().equals(from.name()))
                    .forEach(to -> probes.add(() -> from.probe(to, Optional.ofNullable(expected.get(to.name())))));
        }
        return Parallel.map(probes, Supplier::get);
    }

    /** Adds what the certificates, present or intended, make worth asking the hosts, and the files in the plan's own
     * TLS folder. */
    public Survey consider(Survey survey, Supply brought, String tlsFolder) {
        return survey.with(Parallel.map(
                survey.nodes(),
                node -> live(node)
                        .map(member -> HostQuestions.aboutCertificates(member, node, survey, brought, tlsFolder))
                        .orElse(node)));
    }

    /** The credentials that are on a member's host already, at the paths that the folder gives for it. */
    public Credentials onHost(CertificateFolder folder, Node node, Side side) {
        List<String> paths = Stream.of("cert", "key", "ca")
                .map(role -> side == Side.PEER && folder.paths().containsKey("peer-" + role) ? "peer-" + role : role)
                .map(role -> folder.path(role, node.name()).toString())
                .toList();
        HostFiles files = live(node).orElseThrow().files();
        files.prefetch(paths);
        List<PemFile> read = paths.stream()
                .map(path -> MemberRuntime.pem(path, files.get(path)))
                .toList();
        return Credentials.of(new Pair(read.get(0), read.get(1)), read.get(2));
    }

    private Optional<LiveMember> live(Node node) {
        return clusterHosts.members().stream()
                .filter(member -> member.location().equals(node.location()))
                .findFirst();
    }

    private static <T> Optional<T> ask(Optional<LiveMember> member, LiveMember.Call<T> call) {
        try {
            return member.isPresent() ? Optional.of(member.get().call(call)) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static Node node(ClusterHosts.Found seen, List<Member> members) {
        Optional<Member> entry = members.stream().filter(seen::is).findFirst();
        if (seen.live().isEmpty()) {
            return Node.unexamined(seen.location(), entry, seen.problem().orElseThrow());
        }
        LiveMember member = seen.live().get();
        List<String> peers = members.stream()
                .filter(other -> !seen.is(other))
                .flatMap(other -> other.peerUrls().stream())
                .filter(Url::network)
                .map(Url::host)
                .distinct()
                .toList();
        try {
            HostFacts facts = HostQuestions.general(member, peers, seen.health().serving());
            return new Node(
                            seen.location(),
                            Optional.empty(),
                            entry,
                            FileSnapshot.EMPTY,
                            member.deployment(),
                            member.runtime(),
                            member.version(),
                            seen.health(),
                            facts)
                    .reading(member.files(), "");
        } catch (IOException e) {
            return Node.unexamined(
                    seen.location(),
                    entry,
                    Failure.refused(
                            seen.location().host(),
                            "The host could not be examined: " + Failure.reason(e) + ".",
                            "Check the connection, and try again."));
        }
    }
}
