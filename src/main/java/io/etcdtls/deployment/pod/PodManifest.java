package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a static pod's manifest as the kubelet would. */
final class PodManifest {
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\$|\\([\\w.-]+\\))");

    private PodManifest() {}

    static StaticPod read(HostFiles files, String path, Kubelet kubelet) {
        CommandTracer tracer = new CommandTracer(files);
        try {
            HostFile manifest = ManifestFolder.read(tracer.files(), path);
            if (!manifest.isFile()) {
                throw new Yaml.Malformed(1, manifest.problem());
            }
            Yaml root = Yaml.parse(manifest.content().text());
            for (int i = 0; i < root.at("spec", "containers").items().size(); i++) {
                Optional<StaticPod> pod = container(new CommandTracer(tracer.files()), path, new Pod(root, i), kubelet);
                if (pod.isPresent()) {
                    return pod.get();
                }
            }
        } catch (Yaml.Malformed | IllegalArgumentException e) {
            tracer.report(ConfigProblem.malformed(
                    path + (e instanceof Yaml.Malformed yaml ? ":" + yaml.line() : ""),
                    "This pod manifest cannot be read: " + Failure.reason(e) + ".",
                    "Correct the file."));
        }
        return new StaticPod(
                path, new Pod(Yaml.NOTHING, 0), kubelet, List.of(), tracer.configuration(Optional.empty()));
    }

    private static Optional<StaticPod> container(CommandTracer tracer, String path, Pod pod, Kubelet kubelet) {
        // Each container has a tracer of its own, and each depends on the manifest.
        ManifestFolder.read(tracer.files(), path);
        Optional<StartCommand> etcd = follow(tracer, path, pod);
        if (etcd.isEmpty()) {
            return Optional.empty();
        }
        List<String> twins =
                kubelet.paths().contains(path) ? List.of() : ManifestFolder.twins(tracer.files(), path, pod);
        twins.forEach(twin -> tracer.report(ConfigProblem.ignored(
                twin,
                "This file defines the same pod as " + HostFile.name(path)
                        + ". The kubelet reads every file in the folder, and runs only one of the two.",
                "Move the one that is a copy out of " + HostFile.parent(path) + ".")));
        return Optional.of(new StaticPod(path, pod, kubelet, twins, tracer.configuration(etcd)));
    }

    /** Each container's way to what the tracers look for. A manifest that cannot be read starts nothing. */
    static List<Configuration> trace(HostFiles files, String path, Supplier<CommandTracer> tracers) {
        try {
            Yaml root = Yaml.parse(files.get(path).content().text());
            return IntStream.range(0, root.at("spec", "containers").items().size())
                    .mapToObj(index -> {
                        CommandTracer tracer = tracers.get();
                        return tracer.configuration(follow(tracer, path, new Pod(root, index)));
                    })
                    .toList();
        } catch (Yaml.Malformed | IllegalArgumentException e) {
            return List.of();
        }
    }

    private static Optional<StartCommand> follow(CommandTracer tracer, String path, Pod pod) {
        tracer.enter(mounts(pod));
        tracer.changeTo(pod.container().at("workingDir").text());
        Map<String, SourceText> variables = variables(pod.container(), path);
        List<SourceText> command = Stream.of("command", "args")
                .flatMap(key -> pod.container().at(key).items().stream())
                .map(word -> new SourceText(expand(word.text(), variables), path + ":" + word.line()))
                .collect(Collectors.toCollection(ArrayList::new));
        // With no program named, the image's own runs.
        if (pod.container().at("command").items().isEmpty()
                && pod.container()
                        .at("image")
                        .text()
                        .matches("(.*/)?etcd(-(amd64|arm64))?([:@].*)?|.*[-_]etcd([:@].*)?")
                && (command.isEmpty() || command.get(0).text().startsWith("-"))) {
            command.add(0, new SourceText("etcd", path));
        }
        return tracer.follow(new StartCommand(command, variables));
    }

    private static Container mounts(Pod pod) {
        Map<String, String> mounts = new LinkedHashMap<>();
        for (Yaml mount : pod.container().at("volumeMounts").items()) {
            for (Yaml volume : pod.spec().at("volumes").items()) {
                if (volume.at("name").text().equals(mount.at("name").text())) {
                    String source = volume.at("hostPath", "path").text();
                    // Any other volume is the pod's own, like the image: no path on the host outlasts it.
                    String target = mount.at("mountPath").text();
                    boolean own = source.isEmpty() || mount.fields().containsKey("subPathExpr");
                    mounts.put(
                            target,
                            own
                                    ? Container.IMAGE + target
                                    : source.replaceAll("/+$", "") + "/"
                                            + mount.at("subPath").text());
                }
            }
        }
        return new Container(StaticPod.LABEL, pod.container().at("image").text(), mounts);
    }

    static Map<String, SourceText> variables(Yaml container, String path) {
        Map<String, SourceText> variables = new HashMap<>();
        for (Yaml variable : container.at("env").items()) {
            variables.put(
                    variable.at("name").text(),
                    new SourceText(
                            variable.fields().containsKey("valueFrom")
                                    ? SourceText.UNKNOWN
                                    : expand(variable.at("value").text(), variables),
                            path + ":" + variable.line()));
        }
        return variables;
    }

    /** The kubelet leaves a reference to an unknown variable as it is, and reads $$ as $. */
    static String expand(String text, Map<String, SourceText> variables) {
        return Expansion.substitute(REFERENCE, text, reference -> {
            if (reference.equals("$")) {
                return "$";
            }
            SourceText value = variables.get(reference.substring(1, reference.length() - 1));
            return value == null ? "$" + reference : value.text();
        });
    }
}
