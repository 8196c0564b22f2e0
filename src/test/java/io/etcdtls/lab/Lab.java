package io.etcdtls.lab;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Throw-away hosts m1..mN with real systemd, sshd and etcd. This JVM is the operator's machine. */
public final class Lab implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Operator operator;
    private final List<Host> hosts;
    private final Clients clients;
    private Path kubeadmClient;
    private boolean closed;

    Lab(Operator operator, List<Host> hosts) {
        this.operator = operator;
        this.hosts = hosts;
        this.clients = new Clients(hosts.size());
    }

    public static LabBuilder builder() {
        return new LabBuilder();
    }

    public int members() {
        return hosts.size();
    }

    public String address(int n) {
        return Host.address(n);
    }

    public String address6(int n) {
        return Host.address6(n);
    }

    public String version(int n) {
        return host(n).version();
    }

    /** The name of etcd's unit, with its ".service". For a pod or a Compose service it is the engine's. */
    public String unit(int n) {
        return host(n).unit();
    }

    /** The host's disk. What it mounts itself, such as /run and /tmp, is not there. */
    public Path root(int n) {
        return host(n).root();
    }

    /** The folder that appears as the operator's ~/.ssh. */
    public Path sshFolder() {
        return operator.sshFolder();
    }

    /** Runs a bash script as root inside a host, without SSH. */
    public Result on(int n, String script) {
        return host(n).run(script);
    }

    public String must(int n, String script) {
        return on(n, script).expect(0).out();
    }

    /** Runs etcdctl as the operator. Without --endpoints it talks to the members that answer. */
    public Result etcdctl(String... args) {
        return clients.etcdctl(List.of(args));
    }

    /** Runs "etcdctl member ..." until it works: etcd refuses for five seconds after a member has connected. */
    public void changeMembers(String... args) {
        List<String> command =
                Stream.concat(Stream.of("member"), Stream.of(args)).toList();
        await("etcd refuses " + command, () -> clients.etcdctl(command).exit() == 0);
    }

    /** Lets the lab reach members that no longer answer plain HTTP. The files are read at each use. */
    public Lab useTls(Path certFolder) {
        clients.useTls(certFolder);
        return this;
    }

    /** On kubeadm, a certificate folder that always holds m1's present etcd CA and API server's pair. */
    public Optional<Path> kubeadmClient() {
        return Optional.ofNullable(kubeadmClient);
    }

    void useKubeadmClient(Path certFolder) {
        kubeadmClient = certFolder;
        useTls(certFolder);
    }

    public int leader() {
        AtomicInteger leader = new AtomicInteger();
        await("No member leads", () -> {
            leader.set(numbers().filter(clients::leads).findFirst().orElse(0));
            return leader.get() > 0;
        });
        return leader.get();
    }

    /** The raft term, from the leader's own status. */
    public long term() {
        AtomicLong term = new AtomicLong();
        await("No member leads", () -> {
            term.set(numbers()
                    .mapToLong(n -> clients.termLedBy(n).orElse(0L))
                    .max()
                    .orElse(0));
            return term.get() > 0;
        });
        return term.get();
    }

    /** Writes that many values of a million bytes. */
    public void fill(int megabytes) {
        Gateway gateway = new Gateway(leader(), version(1), Optional::empty);
        String value = Gateway.encode("x".repeat(1_000_000));
        for (int i = 0; i < megabytes; i++) {
            if (gateway.call("put", Map.of("key", Gateway.encode("filler/" + i), "value", value), PATIENCE)
                    .isEmpty()) {
                throw new AssertionError(gateway.lastOutcome());
            }
        }
    }

    /** etcd's process as the host numbers it, or 0 if it is stopped. */
    public long pid(int n) {
        return Long.parseLong(must(n, scripts(n).pid()).strip());
    }

    public void awaitHealthy() {
        await("The cluster is not healthy", () -> numbers().allMatch(n -> clients.isHealthy(n) && host(n).isUp()));
    }

    /** Restarts one member at a time from what is on disk, as a reboot would. */
    public void restartEveryMember() {
        for (int n = 1; n <= members(); n++) {
            must(n, scripts(n).restart());
            awaitHealthy();
        }
    }

    /** One line for each member as listed over plain HTTP, and for each file and folder of configuration. */
    public List<String> fingerprint() {
        return Fingerprint.take(hosts);
    }

    /** Fails with just the lines that differ from an earlier fingerprint. */
    public void assertUnchanged(List<String> before) {
        Fingerprint.assertSame(before, fingerprint());
    }

    /** Fails unless every client and peer port demands a certificate and none answers plaintext. */
    public void assertMutualTls(Path certFolder) {
        new MutualTls(members(), certFolder).verify();
    }

    /** Fails unless each kubelet has one etcd pod, which is ready and passes a liveness probe from now on. */
    public void assertProbesPass() {
        assertProbesPass(PATIENCE);
    }

    void assertProbesPass(Duration patience) {
        List<KubeletProbes> kubelets = hosts.stream()
                .filter(host -> host.layout().engine().equals(Optional.of(Engine.KUBELET)))
                .map(KubeletProbes::new)
                .toList();
        if (kubelets.isEmpty()) {
            throw new IllegalStateException("No host of this lab has a kubelet");
        }
        List<String> faults = new ArrayList<>();
        if (!Poll.until(patience, () -> {
            Poll.pause(Duration.ofMillis(500));
            faults.clear();
            kubelets.forEach(kubelet -> kubelet.fault().ifPresent(faults::add));
            return faults.isEmpty();
        })) {
            throw new AssertionError(String.join("\n", faults));
        }
    }

    Scripts scripts(int n) {
        return host(n).scripts();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            try (operator) {
                hosts.forEach(Host::remove);
            }
        }
    }

    private void await(String complaint, BooleanSupplier condition) {
        if (!Poll.until(PATIENCE, condition)) {
            throw new AssertionError(
                    complaint + "\n" + hosts.stream().map(Host::log).collect(Collectors.joining("\n")));
        }
    }

    private IntStream numbers() {
        return IntStream.rangeClosed(1, members());
    }

    private Host host(int n) {
        return hosts.get(n - 1);
    }
}
