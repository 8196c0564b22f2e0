package io.etcdtls.simulation;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Url;
import io.etcdtls.migration.HostView;
import io.etcdtls.plan.FileState;
import io.etcdtls.plan.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One host and its etcd process. Settings and CA files are read at start, and leaves at each handshake. */
final class ModelMember {
    static final String DATA = "/var/lib/etcd";

    final int number;
    final String name;
    final Map<String, String> disk;
    List<Url> registered;
    Disks.Boot boot;
    boolean running = true;
    boolean startFailed;
    long readyAt;
    /** Whether the tool has looked at this process. A note names the last one that it saw. */
    boolean seen;

    Optional<String> startedWith = Optional.empty();

    ModelMember(int number, Map<String, String> disk, List<Url> registered, Disks.Boot boot) {
        this.number = number;
        this.name = "m" + (number + 1);
        this.disk = new HashMap<>(disk);
        this.registered = registered;
        this.boot = boot;
    }

    /** A member of a plaintext cluster, laid out as Debian does it. Its address is never dialled. */
    static ModelMember plaintext(int number, Disks disks) {
        Map<String, String> disk = Map.of(
                "/usr/lib/systemd/system/etcd.service",
                disks.keep(
                        Blob.of("[Service]\nEnvironmentFile=-/etc/default/%p\nExecStart=/usr/bin/etcd $DAEMON_ARGS\n")),
                "/etc/systemd/system/other.service",
                disks.keep(Blob.of("[Service]\nExecStart=/bin/true\n")),
                "/etc/default/etcd",
                disks.keep(Blob.of("""
                        ETCD_NAME=mNUMBER
                        ETCD_DATA_DIR=/var/lib/etcd
                        ETCD_LISTEN_PEER_URLS=http://192.0.2.NUMBER:2380
                        ETCD_INITIAL_ADVERTISE_PEER_URLS=http://192.0.2.NUMBER:2380
                        ETCD_LISTEN_CLIENT_URLS=http://192.0.2.NUMBER:2379
                        ETCD_ADVERTISE_CLIENT_URLS=http://192.0.2.NUMBER:2379
                        """.replace("NUMBER", String.valueOf(number + 1)))));
        Disks.Boot boot = disks.boot(disk);
        return new ModelMember(number, disk, boot.peerListeners(), boot);
    }

    Member entry() {
        return new Member(
                name, name, registered, List.of(registered.get(0).http().withPort(2379)), false);
    }

    boolean up(long now) {
        return running && readyAt <= now;
    }

    String leaf() {
        return disk.getOrDefault(boot.settings().value("peer-cert-file"), "");
    }

    String trustAtStart() {
        return boot.file("peer-trusted-ca-file");
    }

    String trustOnDisk() {
        return disk.getOrDefault(boot.settings().value("peer-trusted-ca-file"), "");
    }

    HostView view(Step step) {
        seen = true;
        Map<String, FileState> files = new HashMap<>();
        for (FileState file : step.after().files()) {
            files.put(file.path(), new FileState(file.path(), disk.getOrDefault(file.path(), ""), "", ""));
        }
        Map<String, String> settings = new HashMap<>();
        step.after()
                .settings()
                .keySet()
                .forEach(key -> settings.put(key, boot.settings().value(key)));
        return new HostView("", files, running, startFailed, settings, running ? startedWith : Optional.empty());
    }
}
