package io.etcdtls.lab;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The files of the layouts in which systemd runs etcd itself. */
final class ServiceFiles {
    private static final String UNITS = "etc/systemd/system/";
    private static final String SNAP_CONFIG = "var/snap/etcd/common/etcd.conf.yml";

    private ServiceFiles() {}

    /** Contents by path below the host's root. */
    static Map<String, String> of(Layout layout, Map<String, String> settings) {
        String unit = layout.unit();
        return switch (layout) {
            case DEBIAN -> Map.of("etc/default/etcd", Syntax.environmentFile(settings));
            case DROPIN -> dropIns(unit, settings);
            case FLAGS ->
                Map.of(
                        UNITS + unit,
                        service(
                                "notify",
                                "ExecStart=/usr/bin/etcd \\\n  " + Syntax.flags(settings, " \\\n  "),
                                "Restart=on-failure",
                                "RestartSec=5"));
            case CENTOS ->
                Map.of(
                        "etc/etcd/etcd.conf",
                        Syntax.environmentFile(settings),
                        UNITS + unit,
                        service(
                                "notify",
                                "EnvironmentFile=-/etc/etcd/etcd.conf",
                                "ExecStart=/bin/bash -c \"GOMAXPROCS=$(nproc) /usr/bin/etcd --name=\\\"${ETCD_NAME}\\\""
                                        + " --data-dir=\\\"${ETCD_DATA_DIR}\\\""
                                        + " --listen-client-urls=\\\"${ETCD_LISTEN_CLIENT_URLS}\\\"\""));
            case SNAP ->
                Map.of(
                        SNAP_CONFIG,
                        "# Managed by the platform team.\n" + Syntax.yaml(settings),
                        "usr/local/bin/etcd-wrapper",
                        "#!/bin/sh\nexec /usr/bin/etcd --config-file /" + SNAP_CONFIG + "\n",
                        UNITS + unit,
                        service("simple", "ExecStart=/usr/local/bin/etcd-wrapper", "Restart=on-failure"));
            case TEMPLATE ->
                Map.of(
                        "etc/etcd/main.conf",
                        Syntax.environmentFile(settings),
                        UNITS + "etcd@.service",
                        service("notify", "EnvironmentFile=/etc/etcd/%i.conf", "ExecStart=/usr/bin/etcd"));
            case CONFIG_FILE ->
                Map.of(
                        "etc/etcd/etcd.yml",
                        commented(Syntax.yaml(settings)),
                        UNITS + unit,
                        service("notify", "ExecStart=/usr/bin/etcd --config-file /etc/etcd/etcd.yml"));
            case DAEMON_ARGS -> Map.of("etc/default/etcd", daemonArgs(settings));
            case STATIC_POD, KUBEADM, DOCKER, COMPOSE, QUADLET ->
                throw new IllegalArgumentException(layout + " is a container");
        };
    }

    private static Map<String, String> dropIns(String unit, Map<String, String> settings) {
        Map<String, String> first = new LinkedHashMap<>(settings);
        Map<String, String> last = new LinkedHashMap<>(settings);
        first.replace("listen-client-urls", "http://0.0.0.0:2379");
        last.keySet().retainAll(Set.of("listen-client-urls"));
        return Map.of(
                UNITS + unit,
                service("notify", "ExecStart=/usr/bin/etcd", "Restart=always"),
                UNITS + unit + ".d/20-cloudinit.conf",
                Syntax.dropIn(first),
                UNITS + unit + ".d/90-local.conf",
                Syntax.dropIn(last));
    }

    private static String daemonArgs(Map<String, String> settings) {
        // The packaged unit sets these two as variables, and etcd refuses a flag beside its variable.
        Map<String, String> variables = new LinkedHashMap<>(settings);
        variables.keySet().retainAll(Set.of("name", "data-dir"));
        Map<String, String> flags = new LinkedHashMap<>(settings);
        flags.keySet().removeAll(variables.keySet());
        return Syntax.environmentFile(variables) + "DAEMON_ARGS=\"" + Syntax.flags(flags, " ") + "\"\n";
    }

    private static String commented(String yaml) {
        return "# Managed by the platform team.\n"
                + yaml.replaceFirst("(?m)^listen-peer-urls:", "\n# Where this member listens.\n$0")
                        .replaceFirst("(?m)^listen-client-urls:.*", "$0  # loopback is for cron jobs")
                + "\n# client-transport-security:\n#   cert-file:\n";
    }

    private static String service(String type, String... lines) {
        return "[Unit]\nDescription=etcd\n\n[Service]\nType=" + type + "\nUser=etcd\n" + String.join("\n", lines)
                + "\n\n[Install]\nWantedBy=multi-user.target\n";
    }
}
