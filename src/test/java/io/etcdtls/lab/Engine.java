package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What runs a host's containers. Its configuration is in src/test/lab/engines. */
enum Engine {
    KUBELET("""
            shield-kernel
            systemctl enable --now containerd
            systemctl start keep-logs
            for image in /opt/images/*.tar; do ctr -n k8s.io images import "$image"; done
            """, "keep-logs"),
    DOCKER("""
            systemctl enable --now docker
            systemctl start keep-logs
            docker load -i /opt/images/etcd.tar
            """, "keep-logs"),
    PODMAN("podman load -i /opt/images/etcd.tar\n", "journalctl --sync; journalctl -q -o cat -u etcd");

    private static final Path LAB = Path.of("src/test/lab").toAbsolutePath();

    private final String start;
    private final String log;

    Engine(String start, String log) {
        this.start = start;
        this.log = log;
    }

    /** Makes an image with no shell from a program in the root's /usr/bin. */
    static void buildImage(Path root, String name, String... command) {
        List<String> line = new ArrayList<>(List.of(LAB.resolve("image").toString(), root.toString(), name));
        line.addAll(List.of(command));
        Command.run(line).expect(0);
    }

    /** A script that starts the engine and loads the images. */
    String start() {
        return start;
    }

    /** A script that prints all that etcd has logged, in removed containers too. */
    String log() {
        return log;
    }

    /** Configures the engine, and moves the root's etcd into an image, whose name it returns. */
    String install(Path root) {
        for (String folder : List.of("common", name().toLowerCase(Locale.ROOT))) {
            Command.must("cp", "-rT", LAB.resolve("engines/" + folder).toString(), root.toString());
        }
        String image = "localhost/etcd:"
                + Command.must(root + "/usr/bin/etcd", "--version").split("\\s+")[2];
        buildImage(root, image, "etcd");
        if (this == KUBELET) {
            buildImage(root, "localhost/pause:1", "catatonit", "-P");
        }
        Command.must("sh", "-ec", """
                cd "$0"
                rm -f usr/bin/etcd usr/lib/systemd/system/etcd.service etc/default/etcd etc/init.d/etcd etc/rc?.d/*etcd
                """, root.toString());
        return image;
    }

    /** What systemd-nspawn must allow. The engine's store goes in that folder: overlays cannot write to an overlay. */
    List<String> bootOptions(Path folder) {
        List<String> options = new ArrayList<>(List.of("--system-call-filter=bpf @keyring"));
        if (this == DOCKER) {
            // Docker brings the loopback device up even for a container on the host's network.
            options.add("--capability=CAP_NET_ADMIN");
        }
        for (String store : List.of("containerd", "containers", "docker")) {
            Path outside = Io.unchecked(() -> Files.createDirectories(folder.resolve(store)));
            options.add("--bind=" + outside + ":/var/lib/" + store);
        }
        return options;
    }
}
