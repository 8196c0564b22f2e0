package io.etcdtls.deployment;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a static pod manifest, as kubeadm and OpenShift 3 write them. */
final class PodLaunch {
    static final List<String> FOLDERS = List.of("/etc/kubernetes/manifests", "/etc/origin/node/pods", "/etc/kubelet.d");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");
    private static final Pattern URL = Pattern.compile("https?://[\\w.:\\[\\]-]+:\\d+");

    private PodLaunch() {}

    static Launch read(HostFiles files, Starter starter) {
        String path = starter.name();
        try {
            Entry manifest = files.get(path);
            if (!manifest.isFile()) {
                throw new Yaml.Malformed(1, manifest.problem());
            }
            Yaml spec = Yaml.parse(manifest.content().text()).at("spec");
            for (Yaml container : spec.at("containers").items()) {
                Launch launch = container(files, starter, spec, container);
                if (launch.invocation().isPresent()) {
                    return launch;
                }
            }
            return Launch.unknown(starter, List.of());
        } catch (Yaml.Malformed | IllegalArgumentException e) {
            return Launch.unknown(
                    starter,
                    List.of(new Note(
                            Note.Kind.MALFORMED,
                            path + (e instanceof Yaml.Malformed yaml ? ":" + yaml.line() : ""),
                            "This pod manifest cannot be read: " + Failure.reason(e) + ".",
                            "Correct the file.")));
        }
    }

    private static Launch container(HostFiles files, Starter starter, Yaml spec, Yaml container) {
        String path = starter.name();
        Trail trail = new Trail(files);
        trail.container = "static pod";
        trail.image = container.at("image").text();
        for (Yaml mount : container.at("volumeMounts").items()) {
            spec.at("volumes").items().stream()
                    .filter(volume ->
                            volume.at("name").text().equals(mount.at("name").text()))
                    .forEach(volume -> trail.mount(
                            volume.at("hostPath", "path").text(),
                            mount.at("mountPath").text()));
        }
        Map<String, Located> variables = new HashMap<>();
        for (Yaml variable : container.at("env").items()) {
            variables.put(
                    variable.at("name").text(),
                    new Located(
                            variable.fields().containsKey("valueFrom")
                                    ? Located.UNKNOWN
                                    : variable.at("value").text(),
                            path + ":" + variable.line()));
        }
        List<Located> command = new ArrayList<>();
        if (container.at("command").items().isEmpty() && trail.image.contains("etcd")) {
            command.add(new Located("etcd", path));
        }
        Stream.of("command", "args")
                .flatMap(key -> container.at(key).items().stream())
                .forEach(word -> command.add(new Located(
                        Words.substitute(
                                REFERENCE,
                                word.text(),
                                name -> variables
                                        .getOrDefault(name, new Located("$(" + name + ")", path))
                                        .text()),
                        path + ":" + word.line())));
        List<Launch.Probe> probes = Stream.of("livenessProbe", "readinessProbe", "startupProbe")
                .flatMap(name -> probes(name, container.at(name), path))
                .toList();
        return Launch.of(starter, trail.follow(new Invocation(command, variables), 0), trail, files, "root", probes);
    }

    private static Stream<Launch.Probe> probes(String name, Yaml probe, String path) {
        Yaml get = probe.at("httpGet");
        if (get.at("port").text().matches("\\d{1,5}")) {
            // With no host the kubelet uses the pod's address, for which the empty wildcard stands here.
            Url url = new Url(
                    get.at("scheme").text().equalsIgnoreCase("https") ? "https" : "http",
                    get.at("host").text(),
                    Integer.parseInt(get.at("port").text()));
            return Stream.of(new Launch.Probe(name, url, false, path + ":" + get.line()));
        }
        List<Yaml> words = probe.at("exec", "command").items();
        boolean certificate = words.stream().anyMatch(word -> word.text().matches("(?s).*(--cert|ETCDCTL_CERT).*"));
        return words.stream()
                .flatMap(word -> URL.matcher(word.text())
                        .results()
                        .map(found -> new Launch.Probe(
                                name,
                                Url.parse(found.group().replaceFirst("\\[([\\d.]+)]", "$1")),
                                certificate,
                                path + ":" + word.line())));
    }
}
