package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One of the kubelet's probes of etcd's container.
 *
 * @param name such as livenessProbe
 * @param action its key in the probe: httpGet, tcpSocket, grpc or exec
 * @param targets what it dials; none for a command that does not show it
 */
record PodProbe(String name, String action, Yaml node, List<HealthProbe> targets) {
    private static final Pattern URL =
            Pattern.compile("(https?://)?(\\[[\\p{XDigit}:.]+]|[\\w.\uFFFD-]+):(\\d{2,5})\\b");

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
        boolean etcdctl = line.contains("etcdctl");
        if (etcdctl) {
            line += variables.entrySet().stream()
                    .filter(variable -> variable.getKey().startsWith("ETCDCTL_"))
                    .map(variable ->
                            " " + variable.getKey() + "=" + variable.getValue().text())
                    .collect(Collectors.joining());
        }
        boolean certificate = line.matches("(?s).*(--cert|ETCDCTL_CERT).*");
        String scheme = certificate || line.matches("(?s).*(--ca(cert|-file)|ETCDCTL_CA).*") ? "https" : "http";
        List<Url> urls = URL.matcher(line)
                .results()
                .filter(found -> etcdctl || found.group(1) != null || line(node).matches("(?s).*\\b(curl|wget)\\b.*"))
                .map(found -> new Url(
                        found.group(1) == null ? scheme : found.group(1).replace("://", ""),
                        found.group(2).replaceAll("[\\[\\]]|.*\uFFFD.*", ""),
                        Integer.parseInt(found.group(3))))
                .toList();
        if (urls.isEmpty() && etcdctl && !line.matches("(?s).*(--endpoint|_ENDPOINT).*")) {
            urls = List.of(new Url(scheme, "127.0.0.1", 2379));
        }
        return urls.stream()
                .map(url -> new HealthProbe(
                        name, url, etcdctl ? HealthProbe.Protocol.GRPC : HealthProbe.Protocol.HTTP, certificate, where))
                .toList();
    }
}
