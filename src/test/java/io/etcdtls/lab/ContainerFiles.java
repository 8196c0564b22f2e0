package io.etcdtls.lab;

import java.util.Map;
import java.util.stream.Collectors;

/** The files of the layouts in which etcd runs in a container. All use the host's network. */
final class ContainerFiles {
    private ContainerFiles() {}

    /** Contents by path below the root of host n. */
    static Map<String, String> of(Layout layout, int n, Map<String, String> settings, String image) {
        return switch (layout) {
            case STATIC_POD -> Map.of("etc/kubernetes/manifests/etcd.yaml", pod(settings, image));
            case KUBEADM -> Map.of(Kubeadm.CONFIG.substring(1), Kubeadm.configuration(n, settings, image));
            case DOCKER ->
                Map.of(
                        "etc/etcd.env",
                        "# Docker would keep any quotes.\n" + Syntax.variables(settings, "%s=%s\n"),
                        "etc/systemd/system/etcd.service",
                        dockerUnit(image));
            case COMPOSE -> Map.of("srv/etcd/compose.yaml", compose(settings, image));
            case QUADLET -> Map.of("etc/containers/systemd/etcd.container", quadlet(settings, image));
            case DEBIAN, DROPIN, FLAGS, CENTOS, SNAP, TEMPLATE, CONFIG_FILE, DAEMON_ARGS ->
                throw new IllegalArgumentException(layout + " is not a container");
        };
    }

    private static String pod(Map<String, String> settings, String image) {
        String flags = settings.entrySet().stream()
                .map(setting -> "    - --" + setting.getKey() + "=" + setting.getValue() + "\n")
                .collect(Collectors.joining());
        String probes = probe("startup", 240) + probe("liveness", 80) + probe("readiness", 3);
        return """
                # Managed by the platform team.
                apiVersion: v1
                kind: Pod
                metadata:
                  name: etcd
                  namespace: kube-system
                spec:
                  hostNetwork: true
                  containers:
                  - name: etcd
                    image: %s
                    command:
                    - etcd
                %s%s    volumeMounts:
                    - name: data
                      mountPath: /var/lib/etcd  # on the fast disk
                  volumes:
                  - name: data
                    hostPath:
                      path: /var/lib/etcd
                      type: DirectoryOrCreate
                """.formatted(image, flags, probes);
    }

    private static String probe(String kind, int failures) {
        return """
                %sProbe:
                  httpGet:
                    host: 127.0.0.1
                    port: 2379
                    path: /health
                  periodSeconds: 1
                  timeoutSeconds: 15
                  failureThreshold: %d
                """.formatted(kind, failures).indent(4);
    }

    private static String dockerUnit(String image) {
        return """
                [Unit]
                Description=etcd
                After=docker.service
                Wants=docker.service

                [Service]
                ExecStartPre=-/usr/bin/docker rm --force etcd
                ExecStart=/usr/bin/docker run --rm --name etcd --network host \\
                  --env-file /etc/etcd.env --volume /var/lib/etcd:/var/lib/etcd \\
                  %s /usr/local/bin/etcd
                ExecStop=/usr/bin/docker stop etcd
                Restart=always
                RestartSec=5

                [Install]
                WantedBy=multi-user.target
                """.formatted(image);
    }

    private static String compose(Map<String, String> settings, String image) {
        return """
                # Managed by the platform team.
                services:
                  etcd:
                    image: %s
                    restart: unless-stopped
                    network_mode: host
                    user: "1001:1001"
                    volumes:
                      - /var/lib/etcd:/var/lib/etcd  # on the fast disk
                    environment:
                %s""".formatted(image, Syntax.variables(settings, "      %s: \"%s\"\n"));
    }

    private static String quadlet(Map<String, String> settings, String image) {
        return """
                # Managed by the platform team.
                [Container]
                ContainerName=etcd
                Image=%s
                User=1002
                Group=1002
                Network=host
                Volume=/var/lib/etcd:/var/lib/etcd
                %s
                [Service]
                Restart=always
                RestartSec=5
                """.formatted(image, Syntax.variables(settings, "Environment=%s=%s\n"));
    }
}
