package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a static pod manifest, as kubeadm and OpenShift 3 write them. */
final class PodManifest {

    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");
    private static final Pattern URL = Pattern.compile("https?://[\\w.:\\[\\]-]+:\\d+");

    private PodManifest() {}

    static StaticPod read(HostFiles files, String path) {
        CommandTracer tracer = new CommandTracer(files);
        try {
            HostFile manifest = tracer.files().get(path);
            if (!manifest.isFile()) {
                throw new Yaml.Malformed(1, manifest.problem());
            }
            Yaml spec = Yaml.parse(manifest.content().text()).at("spec");
            for (Yaml container : spec.at("containers").items()) {
                StaticPod pod = container(new CommandTracer(tracer.files()), path, spec, container);
                if (pod.command().isPresent()) {
                    return pod;
                }
            }
        } catch (Yaml.Malformed | IllegalArgumentException e) {
            tracer.report(new ConfigProblem(
                    ConfigProblem.Kind.MALFORMED,
                    path + (e instanceof Yaml.Malformed yaml ? ":" + yaml.line() : ""),
                    "This pod manifest cannot be read: " + Failure.reason(e) + ".",
                    "Correct the file."));
        }
        return new StaticPod(path, List.of(), tracer.configuration(Optional.empty()));
    }

    private static StaticPod container(CommandTracer tracer, String path, Yaml spec, Yaml container) {
        // Each container has a tracer of its own, and each depends on the manifest.
        tracer.files().get(path);
        Container inside = Container.of(StaticPod.LABEL, container.at("image").text());
        for (Yaml mount : container.at("volumeMounts").items()) {
            for (Yaml volume : spec.at("volumes").items()) {
                if (volume.at("name").text().equals(mount.at("name").text())) {
                    inside = inside.mounting(
                            volume.at("hostPath", "path").text(),
                            mount.at("mountPath").text());
                }
            }
        }
        tracer.enter(inside);
        Map<String, SourceText> variables = new HashMap<>();
        for (Yaml variable : container.at("env").items()) {
            variables.put(
                    variable.at("name").text(),
                    new SourceText(
                            variable.fields().containsKey("valueFrom")
                                    ? SourceText.UNKNOWN
                                    : variable.at("value").text(),
                            path + ":" + variable.line()));
        }
        List<SourceText> command = new ArrayList<>();
        if (container.at("command").items().isEmpty() && inside.image().contains("etcd")) {
            command.add(new SourceText("etcd", path));
        }
        Stream.of("command", "args")
                .flatMap(key -> container.at(key).items().stream())
                .forEach(word -> command.add(new SourceText(
                        Expansion.substitute(
                                REFERENCE,
                                word.text(),
                                name -> variables
                                        .getOrDefault(name, new SourceText("$(" + name + ")", path))
                                        .text()),
                        path + ":" + word.line())));
        List<HealthProbe> probes = Stream.of("livenessProbe", "readinessProbe", "startupProbe")
                .flatMap(name -> probes(name, container.at(name), path))
                .toList();
        return new StaticPod(path, probes, tracer.configuration(tracer.follow(new StartCommand(command, variables))));
    }

    private static Stream<HealthProbe> probes(String name, Yaml probe, String path) {
        Yaml get = probe.at("httpGet");
        if (get.at("port").text().matches("\\d{1,5}")) {
            // With no host the kubelet uses the pod's address, for which the empty wildcard stands here.
            Url url = new Url(
                    get.at("scheme").text().equalsIgnoreCase("https") ? "https" : "http",
                    get.at("host").text(),
                    Integer.parseInt(get.at("port").text()));
            return Stream.of(new HealthProbe(name, url, false, path + ":" + get.line()));
        }
        List<Yaml> words = probe.at("exec", "command").items();
        boolean certificate = words.stream().anyMatch(word -> word.text().matches("(?s).*(--cert|ETCDCTL_CERT).*"));
        return words.stream()
                .flatMap(word -> URL.matcher(word.text())
                        .results()
                        .map(found -> new HealthProbe(
                                name,
                                Url.parse(found.group().replaceFirst("\\[([\\d.]+)]", "$1")),
                                certificate,
                                path + ":" + word.line())));
    }
}
