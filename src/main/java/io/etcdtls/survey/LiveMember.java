package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.etcd.Api;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.etcd.Probes;
import io.etcdtls.etcd.V2Api;
import io.etcdtls.host.Dialer;
import io.etcdtls.host.Host;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.NetworkNamespace;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.TlsClient;
import io.etcdtls.pki.Verifier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A member that we are connected to. It follows the process across restarts, and so across a change of scheme. */
public final class LiveMember implements AutoCloseable {
    public interface Call<T> {
        T on(Api api) throws IOException;
    }

    /** A fresh look at the host, with what the caller's own script printed. */
    public record Look(MemberRuntime runtime, HostFiles files, Output output) {}

    private static final Version V2 = new Version(2, 3, 0);

    private final MemberLocation location;
    private final Host host;
    private final Deployment deployment;
    private final RemoteFiles files;
    private final Access access;
    private volatile MemberRuntime runtime;
    private volatile Optional<Version> version = Optional.empty();
    private @Nullable Api api;

    LiveMember(
            MemberLocation location,
            Host host,
            Deployment deployment,
            RemoteFiles files,
            MemberRuntime runtime,
            Access access) {
        this.location = location;
        this.host = host;
        this.deployment = deployment;
        this.files = files;
        this.runtime = runtime;
        this.access = access;
    }

    public MemberLocation location() {
        return location;
    }

    public String name() {
        return location.name();
    }

    public Host host() {
        return host;
    }

    /** Dials from where the member dials, which is also where its listeners are. */
    public Dialer dialer() {
        return network().<Dialer>map(inside -> inside).orElse(host);
    }

    /** Present while it runs in a network of its own, as behind published ports. */
    Optional<NetworkNamespace> network() {
        return runtime.process()
                .filter(EtcdProcess::ownNetwork)
                .map(process -> new NetworkNamespace(host, process.pid(), process.startTicks()));
    }

    public MemberRuntime runtime() {
        return runtime;
    }

    /** As the files were at the survey. For the present, read it again from a {@link #look} at its paths. */
    public Deployment deployment() {
        return deployment;
    }

    RemoteFiles files() {
        return files;
    }

    public Optional<Version> version() {
        return access.v2() ? Optional.of(V2) : version;
    }

    public Duration deadline() {
        return access.commandTimeout();
    }

    /** Reads the process, the given files and the caller's own rows in one round trip. */
    public Look look(Collection<String> paths, Script also) throws IOException {
        List<String> wanted = Stream.of(
                        paths.stream(),
                        runtime.settings().tlsPaths().stream(),
                        Stream.of(runtime.settings().value("config-file")))
                .flatMap(some -> some)
                .filter(path -> path.startsWith("/"))
                .distinct()
                .toList();
        Output output = host.run(new Script()
                .then(also)
                .then(EtcdProcess.list(location.pidFile()))
                .then(RemoteFiles.script(wanted)));
        RemoteFiles fresh = new RemoteFiles(host::run);
        fresh.absorb(wanted, output);
        try {
            Optional<EtcdProcess> process = EtcdProcess.parse(output).stream()
                    .filter(found -> owns(found, fresh))
                    .findFirst();
            MemberRuntime seen = process.isPresent() ? MemberRuntime.of(process, deployment, fresh) : runtime.stopped();
            if (!process.map(EtcdProcess::identity).equals(runtime.process().map(EtcdProcess::identity))) {
                disconnect();
            }
            runtime = seen;
            return new Look(seen, fresh, output);
        } catch (UncheckedIOException e) {
            throw new IOException(e);
        }
    }

    private boolean owns(EtcdProcess process, HostFiles fresh) {
        return deployment.started(
                process,
                other -> !location.pidFile().isEmpty()
                        || other.settings(fresh, deployment.settings()).name().equals(name()));
    }

    public Health health() {
        if (runtime.process().isEmpty() && runtime.withoutRoot().isEmpty()) {
            return Health.STOPPED;
        }
        try {
            return call(Api::health);
        } catch (IOException e) {
            // Without root we may have knocked at the wrong port, or outside its container.
            if (Probes.showsDown(e)
                    && runtime.withoutRoot().filter(WithoutRoot::running).isEmpty()) {
                return Health.down(Probes.explain(e));
            }
            return ports().metrics().stream().anyMatch(port -> Probes.admitsNoLeader(port, access.dialTimeout()))
                    ? Health.down("it has no leader")
                    : Health.unknown(Probes.explain(e));
        }
    }

    /** A connection that failed once is not used again. */
    public <T> T call(Call<T> call) throws IOException {
        try {
            return call.on(connect());
        } catch (IOException e) {
            disconnect();
            throw e;
        }
    }

    private synchronized Api connect() throws IOException {
        if (api == null) {
            if (version().isEmpty()) {
                version = Probes.version(httpEndpoint(), access.commandTimeout());
            }
            api = version().orElse(Node.ASSUMED).has(Feature.GRPC)
                    ? streamingApi()
                    : new V2Api(forLogin(httpEndpoint()), access.account(), access.commandTimeout());
        }
        return api;
    }

    /** A connection of its own, so that a long stream delays no other call. */
    public GrpcApi streamingApi() throws IOException {
        return new GrpcApi(forLogin(ports().grpc()), access.account(), access.commandTimeout());
    }

    private Endpoint forLogin(Endpoint endpoint) throws IOException {
        if (access.account().isPresent()) {
            PasswordGuard.check(
                    host,
                    endpoint,
                    runtime.process()
                            .orElseThrow(() -> new IOException(
                                    runtime.withoutRoot().isPresent()
                                            ? "the password was not sent, since only root can tell who listens"
                                            : "etcd is not running")),
                    deployment,
                    !location.pidFile().isEmpty());
        }
        return endpoint;
    }

    private MemberPorts ports() {
        return new MemberPorts(dialer(), runtime, access);
    }

    /** Where it answers clients' HTTP requests, such as /version and the JSON gateway. */
    public List<Url> httpListeners() {
        return ports().httpListeners();
    }

    Endpoint httpEndpoint() throws IOException {
        return ports().http();
    }

    /** One of its own listeners, dialled from its own network. */
    public Endpoint endpoint(Side side, Url listener) {
        return ports().endpoint(side, listener);
    }

    /**
     * Dials every URL of a peer as this member would: from its network, with its pair, trusting its CAs.
     *
     * @param expected the leaf that the peer must show, if a particular one is expected
     */
    public Link probe(Member peer, Optional<Certificate> expected) {
        Credentials own = runtime.credentials(Side.PEER);
        boolean closed = runtime.dialPair().filter(pair -> !pair.usable()).isPresent()
                || own.trust().filter(file -> !file.seen()).isPresent();
        if (runtime.withoutRoot()
                .filter(limit -> limit.inContainer()
                        || !deployment.deniedFiles().isEmpty()
                        || (closed && peer.peerUrls().stream().anyMatch(Url::secure)))
                .isPresent()) {
            return new Link(name(), peer.label(), Link.State.UNKNOWN, "only root can dial as this member does");
        }
        Verifier verifier = new Verifier(runtime.peerAuthorities(), Instant.now(), GoRelease.LENIENT);
        List<Link> links =
                Parallel.map(peer.peerUrls().stream().filter(Url::network).toList(), url -> {
                    TlsClient.ServerCheck check = chain -> {
                        if (expected.isPresent() && !expected.get().equals(chain.get(0))) {
                            return Optional.of("it still serves another certificate than the one on its disk");
                        }
                        return AutoTls.applies(runtime.settings(), Side.PEER)
                                ? Optional.empty()
                                : TlsClient.verifying(verifier, url.host()).refuse(chain);
                    };
                    return Probes.link(
                            name(),
                            peer.label(),
                            new Endpoint(dialer(), url, runtime.dialPair(), check),
                            access.dialTimeout());
                });
        return links.stream()
                .max(Comparator.comparing(Link::state))
                .orElse(new Link(name(), peer.label(), Link.State.UNKNOWN, "it has no peer URL on TCP"));
    }

    void learn(Optional<Version> found) {
        version = version.or(() -> found);
    }

    /** Also before a restart: etcd waits for open connections when it stops. */
    public synchronized void disconnect() {
        if (api != null) {
            api.close();
            api = null;
        }
    }

    @Override
    public void close() {
        disconnect();
        host.close();
    }
}
