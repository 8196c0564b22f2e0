package io.etcdtls.lab;

/** What an administrator would type on a host to handle its etcd, in each layout. */
final class Scripts {
    // The kubelet leaves a pod alone whose manifest is unchanged.
    private static final String RESTART_POD = """
            set -e
            mv /etc/kubernetes/manifests/etcd.yaml /root/etcd.yaml
            while pgrep -x etcd; do sleep 0.1; done
            mv /root/etcd.yaml /etc/kubernetes/manifests/etcd.yaml
            """;

    private final Layout layout;

    Scripts(Layout layout) {
        this.layout = layout;
    }

    /** Starts a container for the first time, once its engine runs. */
    String start() {
        return switch (layout) {
            case COMPOSE -> "chown -R 1001:1001 /var/lib/etcd && cd /srv/etcd && docker compose up -d";
            case QUADLET -> "chown -R 1002:1002 /var/lib/etcd && systemctl start " + layout.unit();
            default -> "systemctl enable --now " + layout.unit();
        };
    }

    String restart() {
        return switch (layout) {
            case STATIC_POD, KUBEADM -> RESTART_POD;
            case COMPOSE -> "cd /srv/etcd && docker compose up -d --force-recreate";
            default -> "systemctl daemon-reload && systemctl restart " + layout.unit();
        };
    }

    /** Prints 0 if etcd is stopped. A container's unit has the engine's client for its main process, if anything. */
    String pid() {
        return layout.engine().isPresent()
                ? "pgrep --oldest -x etcd || echo 0"
                : "systemctl show --value -p MainPID " + layout.unit();
    }

    /** Prints all that etcd has logged since the host booted. */
    String log() {
        return layout.engine().map(Engine::log).orElse("journalctl --sync; journalctl -q -o cat -u " + layout.unit());
    }

    /** Prints a line for each time that etcd came up: systemd's for a start job, or etcd's own on joining. */
    String starts() {
        return layout.engine().isPresent()
                ? "{ " + log() + "; } | grep -E 'published (local member|.Name:)'"
                : "journalctl --sync; journalctl -q -o cat MESSAGE_ID=39f53479d3a045ac8e11786248231fbf UNIT="
                        + layout.unit();
    }
}
