package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Verifier;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One etcd on one host.
 *
 * @param problem why the host could not be examined
 * @param member its entry in the member list, if it has one
 * @param files what the checks and the planner need of the host's files
 */
public record Node(
        MemberLocation location,
        Optional<Failure> problem,
        Optional<Member> member,
        FileSnapshot files,
        Deployment deployment,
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
                FileSnapshot.EMPTY,
                Deployments.unknown(location.startedBy()),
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
                || (deployment.command().isPresent()
                        && !hidden()
                        && !(settings().has("config-file") && settings().all().size() == 1));
    }

    /** Whether its settings are in a file that only root may read, and we are not root. */
    public boolean hidden() {
        return runtime.withoutRoot().isPresent()
                && (deployment.command().isEmpty() || !deployment.deniedFiles().isEmpty());
    }

    /** The files of its settings and certificates that were closed to us. */
    public List<String> deniedFiles() {
        return Stream.concat(
                        deployment.deniedFiles().stream(),
                        settings().tlsPaths().stream()
                                .filter(path -> fileSeenAt(path).denied()))
                .distinct()
                .toList();
    }

    /** Whether it is a v2 proxy, which is no member and has no peer port. What its data folder holds beats the setting. */
    public boolean proxy() {
        if (member.isPresent()
                || !has(Feature.V2_PROXY)
                || !(settings().has("proxy") || settings().has("discovery"))) {
            return false;
        }
        List<String> data =
                files.get(deployment.hostPath(settings().dataFolder())).children();
        return data.contains("proxy")
                || (!data.contains("member") && settings().value("proxy").matches("on|readonly"));
    }

    /** Whether it has a process. Without root that may show only by its answers. */
    public boolean runs() {
        return runtime.process().isPresent()
                || health.serving()
                || runtime.withoutRoot().filter(WithoutRoot::running).isPresent();
    }

    /** Whether the setting is set, in a place where its release looks for it. */
    public boolean reads(String key) {

        return settings().has(key)
                && (version.isEmpty() || !has(Feature.SUPPORTED) || settings().isReadBy(key, version.get()));
    }

    /** The release to judge it by. */
    public Version release() {
        return version.orElse(ASSUMED);
    }

    public boolean has(Feature feature) {
        return release().has(feature);
    }

    /** Whether its release is known and has this. One that is given without its patch counts as the last of its line. */
    public boolean isKnownToHave(Feature feature) {
        return version.isPresent() && version.get().latest().has(feature);
    }

    public boolean servesTls(Side side) {
        return settings().listeners(side).stream().anyMatch(Url::secure);
    }

    public boolean demandsCertificate(Side side) {
        return settings().demandsCertificate(side, release());
    }

    public Credentials credentials(Side side) {
        return runtime.credentials(side);
    }

    /** Whether it runs in a network of its own, as behind published ports. */
    public boolean ownNetwork() {
        return runtime.process().filter(EtcdProcess::ownNetwork).isPresent();
    }

    public boolean learner() {
        return member.filter(Member::learner).isPresent();
    }

    /** The peer URLs that the member list has for it. */
    public List<Url> registered() {
        return member.map(Member::peerUrls).orElse(List.of());
    }

    public String where(String key) {
        return settings().where(key, deployment.definition().orElse(location.host()));
    }

    /** The URLs that others use for one side: the registered ones, then those that it advertises. */
    public List<Url> publicUrls(Side side) {
        if (proxy()) {
            return List.of();
        }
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

    /** The trusted CA that these credentials' own leaf leads to. */
    public Optional<Certificate> issuer(Credentials credentials) {
        return verifier(credentials.authorities()).paths(credentials.chain()).stream()
                .findFirst()
                .map(path -> path.get(path.size() - 1));
    }

    /** The member's own folder below the plan's TLS folder or, if that is empty, the deployment's usual one. */
    public MemberFolder folder(String tlsFolder) {
        return MemberFolder.of(deployment, tlsFolder, name(), files);
    }

    /** The file that etcd finds at a path in its settings. */
    public HostFile fileSeenAt(String path) {
        return files.get(
                runtime.process().map(process -> process.hostPath(path)).orElseGet(() -> deployment.hostPath(path)));
    }

    /** Present where kubeadm manages this member's certificates too. */
    public Optional<KubeadmPki> kubeadm() {
        return KubeadmPki.of(deployment, files::get);
    }

    public Editor editor(String tlsFolder) {
        return new Editor(deployment, folder(tlsFolder).path());
    }

    /** This node with all that the checks and the planner need of these files. */
    Node reading(HostFiles host, String tlsFolder) {
        FileSnapshot read = host.snapshot(SurveyedPaths.of(name(), deployment, runtime, tlsFolder));
        return new Node(location, problem, member, read, deployment, runtime, version, health, facts);
    }

    /** This member as it would start from these files. No process vouches for them, so the checks judge them in full. */
    public Node startedFrom(Deployment next, FileSnapshot edited) {
        MemberRuntime started = MemberRuntime.of(Optional.empty(), next, edited::get);
        return new Node(location, problem, member, edited, next, started, version, health, facts);
    }

    /** This member as another release would start it from its own files. */
    Node startedBy(Optional<Version> next, HostFiles host) {
        MemberRuntime started = MemberRuntime.of(Optional.empty(), deployment, host);
        return new Node(location, problem, member, files, deployment, started, next, health, facts);
    }

    Node with(HostFacts more) {
        return new Node(location, problem, member, files, deployment, runtime, version, health, more);
    }

    /** Whether the certificate of this port has ended, or the CA above it. */
    public boolean expired(Side side) {
        return verifier(credentials(side).authorities())
                .hasExpired(credentials(side).chain());
    }

    /** Whether that is so of any certificate that it shows. */
    public boolean expired() {
        return Arrays.stream(Side.values()).anyMatch(side -> servesTls(side) && expired(side));
    }
}
