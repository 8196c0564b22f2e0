package io.etcdtls.survey;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Account;
import io.etcdtls.etcd.Api;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Dialer;
import io.etcdtls.host.Host;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.NetworkNamespace;
import io.etcdtls.host.Output;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A member that we are connected to. It follows the process across restarts, and so across a change of scheme. */
public final class LiveMember implements AutoCloseable {
    public interface Call<T> {
        T on(Api api) throws IOException;
    }

    /** A fresh look at the host, with what the caller's own script printed. */
    public record Look(MemberRuntime runtime, HostFiles files, Output output) {}

    private final MemberLocation location;
    private final Host host;
    private final Deployment deployment;
    private final RemoteFiles files;
    private final Access access;
    private volatile MemberRuntime runtime;
    private final MemberApi api;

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
        this.api = new MemberApi(access, this);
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
        return dialer(host);
    }

    private Dialer dialer(Host through) {
        return network()
                .<Dialer>map(inside -> new NetworkNamespace(through, inside.pid(), inside.startTicks()))
                .orElse(through);
    }

    /**
     * Opens connections from its host that are about to be needed. Running the result closes those that were not. A
     * container's network ends with its process, and a password goes only where the listener was checked before the dial.
     */
    public Runnable dialAhead(List<Url> urls) {
        if (network().isPresent()
                || runtime.process().isEmpty()
                || access.account().isPresent()) {
            return () -> {};
        }
        List<Runnable> opened =
                urls.stream().filter(Url::network).map(host::dialAhead).toList();
        return () -> opened.forEach(Runnable::run);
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

    /** Its own folder below a state folder. It is named by the data folder and not by the cluster ID, which a rescue cannot always read. */
    public String folderIn(String stateFolder) {
        return stateFolder + "/" + CertificateFolder.fileName(name()) + "-"
                + Blob.of(runtime.settings().dataFolder()).sha256().substring(0, 8);
    }

    String stateFolder() {
        return folderIn(access.stateFolder());
    }

    RemoteFiles files() {
        return files;
    }

    public Optional<Version> version() {
        return api.version();
    }

    public Duration deadline() {
        return access.commandTimeout();
    }

    /** Reads the process, the given files and the caller's own rows in one round trip. */
    public Look look(Collection<String> paths, Script also) throws IOException {
        Settings settings = runtime.settings();
        List<String> wanted = Stream.of(paths, settings.tlsPaths(), List.of(settings.value("config-file")))
                .flatMap(Collection::stream)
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
            // Without root we may have dialled the wrong port, or from outside the member's container.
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
            return call.on(api.connect());
        } catch (IOException e) {
            disconnect();
            throw e;
        }
    }

    /**
     * A connection of its own, so that a long stream delays no other call.
     *
     * @param through this member's host, by any connection
     */
    public GrpcApi streamingApi(Host through) throws IOException {
        return new GrpcApi(
                guarded(new MemberPorts(dialer(through), runtime, access).grpc()),
                access.account(),
                access.commandTimeout());
    }

    /** Its gRPC port, once it is safe to send the password there. */
    public Endpoint loginEndpoint() throws IOException {
        return guarded(ports().grpc());
    }

    public Optional<Account> account() {
        return access.account();
    }

    /** With a password to send, it first makes sure of who listens there. */
    Endpoint guarded(Endpoint endpoint) throws IOException {
        if (access.account().isPresent()) {
            PasswordGuard.check(this, endpoint);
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

    /** Whether a new connection from this member to that one works. See {@link PeerProbe}. */
    public Link probe(Member peer, Optional<Certificate> expected) {
        return PeerProbe.of(this, peer, expected, access.dialTimeout());
    }

    public boolean connected() {
        return api.connected();
    }

    void learn(Optional<Version> found) {
        api.learn(found);
    }

    /** Closes the API connection. A restart needs that too, since etcd waits for open connections when it stops. */
    public void disconnect() {
        api.disconnect();
    }

    @Override
    public void close() {
        disconnect();
        host.close();
    }
}
