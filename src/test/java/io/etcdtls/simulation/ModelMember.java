package io.etcdtls.simulation;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.journal.HostRecord;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.FilesAtState;
import io.etcdtls.rollout.RestartPreview;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.HostAddresses;
import io.etcdtls.survey.MemoryHosts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** One host and its etcd process. Settings and CA files are read at start, and leaves at each handshake. */
final class ModelMember {
    static final String DATA = "/var/lib/etcd";
    static final List<String> SELF_MADE = List.of(DATA + "/fixtures/peer/cert.pem", DATA + "/fixtures/peer/key.pem");
    /** The operator's own file, which no run writes. */
    static final String DEFAULTS = "/etc/default/etcd";

    final int number;
    final String name;
    Disks.Disk disk;
    /** The files that the last process started with. */
    Disks.Disk boot;

    List<Url> registered;
    boolean listed = true;
    boolean learner;
    /** Whether it was added and set up by hand. */
    boolean joined;

    /** Whether it is a host that has yet to join. */
    boolean awaited;
    /** Its data folder before any run. */
    Map<String, String> data = Map.of();

    Optional<ModelApiServer> apiServer = Optional.empty();
    /** Whether a run has left the lock's file here. */
    boolean hasLockFile;

    Optional<ModelHosts> lockHolder = Optional.empty();

    /** Whether its host has lost the address that it began with. Every host has a second one. */
    boolean renumbered;

    /** Goes up only where the tool tells processes apart, since each value is a new state of the host. */
    int processId = 1;

    boolean running = true;
    boolean startFailed;
    /** Whether it was the restart command that could not start it, so that no undo of ours has to. */
    boolean failedOnItsOwnFiles;
    /** Whether a script here has reported a success that it did not have. */
    boolean hasLied;

    boolean gone;
    long readyAt;
    long lagsUntil;
    long silentUntil;
    /** How many writes its log holds. */
    long log;
    /** Whether it has made a cluster of its own. */
    boolean forked;

    /** Whether the tool has looked at this process. A note names the last one that it saw. */
    boolean seen;
    /** By run: the token of the files that the present process started with. */
    Map<String, String> startedWith = Map.of();

    /** By run: the files that it was last known to run with. */
    final Map<String, Disks.Disk> baselines = new HashMap<>();

    final Map<String, HostRecord> records = new TreeMap<>();
    final Set<String> undone = new HashSet<>();

    /** A member of a plaintext cluster, laid out as Debian does it. Its address is never dialled. */
    ModelMember(int number) {
        this.number = number;
        this.name = "m" + (number + 1);
        this.disk = Disks.kept(
                List.of("plaintext", number),
                () -> Disks.of(Map.of(
                        "/usr/lib/systemd/system/etcd.service",
                        Disks.keep(
                                "[Service]\nEnvironmentFile=-/etc/default/%p\nExecStart=/usr/bin/etcd $DAEMON_ARGS\n"),
                        "/etc/systemd/system/other.service",
                        Disks.keep("[Service]\nExecStart=/bin/true\n"),
                        DEFAULTS,
                        Disks.keep("""
                        ETCD_NAME=mNUMBER
                        ETCD_DATA_DIR=/var/lib/etcd
                        ETCD_LISTEN_PEER_URLS=http://192.0.2.NUMBER:2380
                        ETCD_INITIAL_ADVERTISE_PEER_URLS=http://192.0.2.NUMBER:2380
                        ETCD_LISTEN_CLIENT_URLS=http://192.0.2.NUMBER:2379
                        ETCD_ADVERTISE_CLIENT_URLS=http://192.0.2.NUMBER:2379
                        """.replace("NUMBER", String.valueOf(number + 1))))));
        this.boot = disk;
        this.registered = disk.peerListeners;
    }

    /** As it was set up with auto-tls on both ports. */
    void useAutoTls() {
        Pair own = new Issuer(Optional.empty(), Disks.TODAY).authority("self-made " + name);
        beginWith(onHttps("ETCD_AUTO_TLS=true\nETCD_PEER_AUTO_TLS=true\n")
                .with(SELF_MADE.get(0), Disks.keep(Certificate.pem(own.chain())))
                .with(SELF_MADE.get(1), Disks.keep(own.key().key().orElseThrow().pem())));
    }

    /** As kubeadm sets it up, with the CA's key and a kube-apiserver on the host. */
    void useKubeadm() {
        Disks.Disk files = onHttps("""
        ETCD_CERT_FILE=DIR/server.crt
        ETCD_KEY_FILE=DIR/server.key
        ETCD_TRUSTED_CA_FILE=DIR/ca.crt
        ETCD_CLIENT_CERT_AUTH=true
        ETCD_PEER_CERT_FILE=DIR/peer.crt
        ETCD_PEER_KEY_FILE=DIR/peer.key
        ETCD_PEER_TRUSTED_CA_FILE=DIR/ca.crt
        ETCD_PEER_CLIENT_CERT_AUTH=true
        """.replace("DIR", ModelApiServer.PKI + "etcd"));
        Map<String, String> pairs = Map.of(
                "etcd/ca", "ca", "etcd/server", name, "etcd/peer", name, ModelApiServer.PAIR, ModelApiServer.PAIR);
        for (Map.Entry<String, String> pair : pairs.entrySet()) {
            files = files.with(
                            ModelApiServer.PKI + pair.getKey() + ".crt", Folder.FIRST.digest("cert", pair.getValue()))
                    .with(ModelApiServer.PKI + pair.getKey() + ".key", Folder.FIRST.digest("key", pair.getValue()));
        }
        beginWith(files);
        apiServer = Optional.of(ModelApiServer.startedOn(files));
    }

    private Disks.Disk onHttps(String settings) {
        return disk.edited(DEFAULTS, text -> text.replace("http:", "https:") + settings);
    }

    private void beginWith(Disks.Disk files) {
        disk = files;
        boot = files;
        data = files.data;
        registered = files.peerListeners;
    }

    void write(String path, String digest) {
        if (path.equals(ModelApiServer.CA) && !disk.digest(path).equals(digest)) {
            apiServer = apiServer.map(server -> new ModelApiServer(server.trust(), true));
        }
        disk = disk.with(path, digest);
    }

    boolean apiServerWorks(int day) {
        return apiServer.isPresent() && apiServer.get().worksWith(this, day);
    }

    List<ApiServer> apiServers(int day) {
        return apiServer.map(server -> server.seenOn(this, day)).stream().toList();
    }

    ModelMember copy() {
        ModelMember copy = new ModelMember(number);
        copy.disk = disk;
        copy.boot = boot;
        copy.registered = registered;
        copy.listed = listed;
        copy.learner = learner;
        copy.running = running;
        copy.startFailed = startFailed;
        copy.failedOnItsOwnFiles = failedOnItsOwnFiles;
        copy.hasLied = hasLied;
        copy.gone = gone;
        copy.readyAt = readyAt;
        copy.lagsUntil = lagsUntil;
        copy.silentUntil = silentUntil;
        copy.log = log;
        copy.forked = forked;
        copy.seen = seen;
        copy.renumbered = renumbered;
        copy.processId = processId;
        copy.startedWith = startedWith;
        copy.records.putAll(records);
        copy.undone.addAll(undone);
        copy.baselines.putAll(baselines);
        copy.joined = joined;
        copy.awaited = awaited;
        copy.data = data;
        copy.apiServer = apiServer;
        copy.hasLockFile = hasLockFile;
        return copy;
    }

    /** What tells this host from another, as far as these runs are still on record. */
    List<Object> state(List<String> runs) {
        return List.of(
                disk,
                boot,
                registered,
                apiServer,
                processId,
                List.of(
                        listed,
                        learner,
                        joined,
                        awaited,
                        running,
                        startFailed,
                        failedOnItsOwnFiles,
                        hasLied,
                        forked,
                        renumbered,
                        hasLockFile),
                runs.stream()
                        .map(id -> Arrays.asList(
                                records.containsKey(id)
                                        ? List.of(
                                                ModelWorkspace.number(
                                                        records.get(id).start()),
                                                records.get(id).finished(),
                                                records.get(id).turnedBack())
                                        : null,
                                undone.contains(id),
                                startedWith.get(id),
                                baselines.get(id)))
                        .toList());
    }

    static String secondAddress(int number) {
        return "192.0.2." + (101 + number);
    }

    Set<String> addresses() {
        return renumbered ? Set.of(secondAddress(number)) : Set.of("192.0.2." + (number + 1), secondAddress(number));
    }

    boolean canListen() {
        return boot.peerListeners.stream().allMatch(url -> addresses().contains(url.host()));
    }

    Member entry() {
        return new Member(
                name, name, registered, List.of(boot.peerListeners.get(0).http().withPort(2379)), learner);
    }

    boolean up(long now) {
        return running && readyAt <= now;
    }

    boolean answersSsh(long now) {
        return !gone && silentUntil <= now;
    }

    boolean votes() {
        return listed && !learner;
    }

    String leaf() {
        return boot.autoTls(Side.PEER) ? disk.digest(SELF_MADE.get(0)) : chain(Side.PEER);
    }

    /** What a port shows from the file that its settings name. */
    String chain(Side side) {
        return disk.digest(boot.settings.value(side.certFile()));
    }

    String trustAtStart() {
        return boot.trust(Side.PEER);
    }

    String trustOnDisk() {
        return disk.digest(boot.settings.value("peer-trusted-ca-file"));
    }

    /** kubeadm's CA file changes its order under a running member, which means nothing to etcd. */
    boolean hasReadItsCas() {
        return Set.copyOf(Disks.certificates(trustAtStart())).equals(Set.copyOf(Disks.certificates(trustOnDisk())));
    }

    HostView view(Run run, Step step, long now) {
        if (!answersSsh(now)) {
            return HostView.unseen("no route to host");
        }
        seen = true;
        Map<String, FileState> files = new HashMap<>();
        for (FileState file : step.after().files()) {
            files.put(file.path(), new FileState(file.path(), disk.digest(file.path()), "", ""));
        }
        Map<String, String> settings = new HashMap<>();
        step.after().settings().keySet().forEach(key -> settings.put(key, boot.settings.value(key)));
        return new HostView(
                "",
                files,
                running,
                startFailed,
                settings,
                Optional.ofNullable(running ? startedWith.get(run.id()) : null),
                List.of(),
                List.of(),
                new HostAddresses(addresses()));
    }

    RestartPreview preview(Run run, MemberState state) {
        Optional<Disks.Disk> process = Optional.of(boot).filter(files -> running);
        Optional<Disks.Disk> baseline = Optional.ofNullable(running ? null : baselines.get(run.id()));
        return Disks.kept(
                List.of("preview", disk, process, baseline, state),
                () -> RestartPreview.of(
                        disk.deployment,
                        process.flatMap(files -> files.deployment.command())
                                .map(command -> MemoryHosts.process(command, Disks.TODAY)),
                        new FilesAtState(
                                Disks.files(disk.digests),
                                run,
                                name,
                                state,
                                digest -> HostFile.file(digest, Disks.content(digest))),
                        baseline.map(files -> RestartPreview.baseline(files.deployment))));
    }
}
