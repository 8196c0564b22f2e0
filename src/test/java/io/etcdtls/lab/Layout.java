package io.etcdtls.lab;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where a host keeps etcd's settings. */
public enum Layout {
    /** The packaged unit, whose EnvironmentFile beats any Environment= line in a drop-in. */
    DEBIAN("etcd.service"),
    /** CoreOS: Environment= lines in layered drop-ins, with wildcard and legacy listeners. */
    DROPIN("etcd2.service"),
    /** ExecStart flags on continued lines. */
    FLAGS("etcd.service"),
    /** An EnvironmentFile and a shell line that repeats three settings as flags, which is fatal from 3.4. */
    CENTOS("etcd.service"),
    /** A wrapper script that passes --config-file. */
    SNAP("snap.etcd.etcd.service"),
    /** An instance of a template unit, with an EnvironmentFile named after the instance. */
    TEMPLATE("etcd@main.service"),
    /** --config-file in ExecStart, and comments in the YAML. */
    CONFIG_FILE("etcd.service"),
    /** The packaged unit, with flags in the variable that its ExecStart expands. */
    DAEMON_ARGS("etcd.service"),
    /** A static pod whose probes use the client port, so that closing plaintext there fails them. */
    STATIC_POD("kubelet.service", Engine.KUBELET),
    /** The static pod and certificates that kubeadm makes. It starts on TLS, so it mixes with no other layout. */
    KUBEADM("kubelet.service", Engine.KUBELET),
    /** A unit that calls "docker run --env-file". */
    DOCKER("etcd.service", Engine.DOCKER),
    /** A Compose service in /srv/etcd that runs as user 1001. It has no unit of its own. */
    COMPOSE("docker.service", Engine.DOCKER),
    /** A Podman quadlet that runs as user 1002. */
    QUADLET("etcd.service", Engine.PODMAN);

    private final String unit;
    private final Engine engine;

    Layout(String unit) {
        this(unit, null);
    }

    Layout(String unit, Engine engine) {
        this.unit = unit;
        this.engine = engine;
    }

    Optional<Engine> engine() {
        return Optional.ofNullable(engine);
    }

    String unit() {
        return unit;
    }

    /** What this layout changes in a member's usual settings, before a test has its say. */
    void adjust(Map<String, String> settings, String version) {
        if (this == DROPIN) {
            settings.put("listen-client-urls", "http://0.0.0.0:2379,http://127.0.0.1:4001");
        }
        if (this == KUBEADM) {
            // kubeadm chooses the rest.
            settings.keySet().retainAll(Set.of("initial-cluster", "initial-cluster-state"));
            settings.replaceAll((flag, value) -> value.replace("http://", "https://"));
        }
        if ((this == SNAP || this == CONFIG_FILE) && version.equals("3.4")) {
            // With a config file 3.4 leaves the JSON gateway off, and the witness writes through it.
            settings.put("enable-grpc-gateway", "true");
        }
    }
}
