package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.Launch;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.Starter;
import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Verifier;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One etcd on one host.
 *
 * @param problem why the host could not be examined
 * @param member its entry in the member list, if it has one
 */
public record Node(
        MemberLocation location,
        Optional<Failure> problem,
        Optional<Member> member,
        HostFiles files,
        Launch launch,
        MemberRuntime runtime,
        Optional<Version> version,
        Health health,
        HostFacts facts) {
    /** The rules to judge by when the version is unknown. */
    public static final Version ASSUMED = new Version(3, 5, 0);

    static Node unexamined(MemberLocation location, Optional<Member> member, Failure problem) {
        return new Node(
                location,
                Optional.of(problem),
                member,
                Entry::absent,
                Launch.unknown(location.starter(), List.of()),
                MemberRuntime.NONE,
                Optional.empty(),
                Health.down(problem.problem()),
                HostFacts.unknown(Instant.now()));
    }

    public String name() {
        return location.name().isEmpty() ? location.host() : location.name();
    }

    public Settings settings() {
        return runtime.settings();
    }

    /** Whether its settings are known at all. */
    public boolean readable() {
        return runtime.process().isPresent()
                || (launch.invocation().isPresent()
                        && !(settings().has("config-file") && settings().all().size() == 1));
    }

    public boolean has(Feature feature) {
        return version.orElse(ASSUMED).has(feature);
    }

    public String where(String key) {
        return settings()
                .where(
                        key,
                        launch.starter().kind() == Starter.Kind.UNIT
                                        || launch.starter().kind() == Starter.Kind.POD
                                ? launch.starter().name()
                                : location.host());
    }

    /** The URLs that others use for one side: the registered ones, then those that it advertises. */
    public List<Url> publicUrls(Side side) {
        Stream<Url> registered =
                member.stream().flatMap(entry -> (side == Side.PEER ? entry.peerUrls() : entry.clientUrls()).stream());
        // An advertised default says nothing once the member list is known.
        Stream<Url> advertised = member.isPresent() && !settings().has(side.advertise())
                ? Stream.empty()
                : settings().urls(side.advertise()).stream();
        return Stream.concat(registered, advertised)
                .filter(url -> url.network() && !url.wildcard())
                .distinct()
                .toList();
    }

    public Verifier verifier(List<Certificate> authorities) {
        return new Verifier(authorities, facts.clock(), facts.go());
    }

    public Editor editor(String tlsFolder) {
        return new Editor(
                files,
                launch,
                (tlsFolder.isEmpty() ? launch.tlsFolder() : tlsFolder) + "/" + CertificateFolder.fileName(name()));
    }

    Node with(HostFacts more) {
        return new Node(location, problem, member, files, launch, runtime, version, health, more);
    }
}
