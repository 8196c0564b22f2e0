package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One of the kubelet's probes of etcd's container.
 *
 * @param name such as livenessProbe
 * @param action its key in the probe: httpGet, tcpSocket, grpc or exec
 * @param targets what it dials; none for a command that does not show it
 */
record PodProbe(String name, String action, Yaml node, List<HealthProbe> targets) {

    static List<PodProbe> of(Pod pod, String manifest) {
        List<PodProbe> probes = new ArrayList<>();
        for (String name : List.of("livenessProbe", "readinessProbe", "startupProbe")) {
            for (String action : List.of("httpGet", "tcpSocket", "grpc", "exec")) {
                Yaml node = pod.container().at(name, action);
                if (node.kind() == Yaml.Kind.MAPPING) {
                    String where = manifest + ":" + node.line();
                    probes.add(new PodProbe(
                            name,
                            action,
                            node,
                            action.equals("exec")
                                    ? command(name, node, pod, where)
                                    : dialled(name, action, node, pod, where)));
                }
            }
        }
        return probes;
    }

    /** Its command line, or nothing. */
    String command() {
        return line(node);
    }

    private static String line(Yaml node) {
        return node.at("command").items().stream().map(Yaml::text).collect(Collectors.joining(" "));
    }

    private static List<HealthProbe> dialled(String name, String action, Yaml node, Pod pod, String where) {
        String port = pod.container().at("ports").items().stream()
                .filter(named -> named.at("name").text().equals(node.at("port").text()))
                .map(named -> named.at("containerPort").text())
                .findFirst()
                .orElse(node.at("port").text());
        if (!port.matches("\\d{1,5}")) {
            return List.of();
        }
        // With no host the kubelet uses the pod's address, for which the empty wildcard stands here.
        Url url = new Url(
                node.at("scheme").text().equalsIgnoreCase("https") ? "https" : "http",
                node.at("host").text(),
                Integer.parseInt(port));
        HealthProbe.Protocol protocol = switch (action) {
            case "httpGet" -> HealthProbe.Protocol.HTTP;
            case "grpc" -> HealthProbe.Protocol.GRPC;
            default -> HealthProbe.Protocol.TCP;
        };
        return List.of(new HealthProbe(name, url, protocol, false, where));
    }

    private static List<HealthProbe> command(String name, Yaml node, Pod pod, String where) {
        Map<String, SourceText> variables = PodManifest.variables(pod.container(), "");
        String line = node.at("command").items().stream()
                .map(word -> PodManifest.expand(word.text(), variables))
                .collect(Collectors.joining(" "));
        return HealthProbe.ofCommand(name, line, variables, where);
    }
}
