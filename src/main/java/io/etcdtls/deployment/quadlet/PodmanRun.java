package io.etcdtls.deployment.quadlet;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.systemd.UnitSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code podman run} that the generator makes of a quadlet, as far as it bears on etcd. Each word keeps its place. */
final class PodmanRun {
    /** The keys that hold raw arguments, which our drop-in may have to repeat. */
    static final List<String> ARGUMENTS = List.of("PodmanArgs", "Exec");

    private static final Map<String, String> OPTIONS = new TreeMap<>(Map.of(
            "Pod",
            "--pod",
            "Entrypoint",
            "--entrypoint",
            "WorkingDir",
            "--workdir",
            "LogDriver",
            "--log-driver",
            "UserNS",
            "--userns",
            "UIDMap",
            "--uidmap",
            "SubUIDMap",
            "--subuidname",
            "HealthCmd",
            "--health-cmd",
            "HealthOnFailure",
            "--health-on-failure"));

    private final QuadletFile quadlet;
    private final CommandTracer tracer;
    private final List<SourceText> words = new ArrayList<>();

    private PodmanRun(QuadletFile quadlet, CommandTracer tracer) {
        this.quadlet = quadlet;
        this.tracer = tracer;
    }

    /** Empty without an image. */
    static List<SourceText> of(QuadletFile quadlet, String unit, CommandTracer tracer) {
        Optional<SourceText> image = quadlet.last("Image").or(() -> quadlet.last("Rootfs"));
        if (image.isEmpty()) {
            tracer.report(ConfigProblem.malformed(
                    quadlet.path(),
                    "This quadlet names no image, so Podman makes no unit of it.",
                    "Put Image= under [Container]."));
        }
        for (String key : ARGUMENTS) {
            quadlet.last(key)
                    .filter(ours -> OwnFile.isOurs(ours.where()))
                    .ifPresent(ours -> quadlet.operators(key)
                            .ifPresent(theirs -> OwnFile.reportMasked(key, theirs, ours, tracer)));
        }
        return image.map(named -> new PodmanRun(quadlet, tracer).command(named, unit))
                .orElse(List.of());
    }

    private List<SourceText> command(SourceText image, String unit) {
        Stream.of("podman", "run", "--detach").map(image::with).forEach(words::add);
        option(
                "--name",
                quadlet.last("ContainerName").orElse(image.with(unit.contains("@") ? "systemd-%p_%i" : "systemd-%N")));
        OPTIONS.forEach((key, name) -> quadlet.last(key).ifPresent(value -> option(name, value)));
        String group = quadlet.last("Group").map(name -> ":" + name.text()).orElse("");
        quadlet.last("User").ifPresent(user -> option("--user", user.with(user.text() + group)));
        quadlet.last("EnvironmentHost")
                .filter(value -> value.text().matches("(?i)1|yes|true|on"))
                .ifPresent(value -> option("--env-host", value.with("true")));
        for (SourceText volume : quadlet.values("Volume")) {
            String[] parts = volume.text().split(":", 2);
            option("--volume", parts.length == 2 ? volume.with(source(parts[0]) + ":" + parts[1]) : volume);
        }
        quadlet.values("Tmpfs").forEach(tmpfs -> option("--tmpfs", tmpfs));
        for (SourceText mount : split(quadlet.values("Mount"))) {
            Matcher source = Pattern.compile("(?<=\\b(?:source|src)=)[^,]+").matcher(mount.text());
            option(
                    "--mount",
                    mount.with(source.replaceFirst(found -> Matcher.quoteReplacement(source(found.group())))));
        }
        split(quadlet.values("EnvironmentFile")).forEach(file -> option("--env-file", file.with(beside(file.text()))));
        split(quadlet.values("Environment")).forEach(variable -> option("--env", variable));
        words.addAll(split(quadlet.values("PodmanArgs")));
        words.add(image.with(
                image.text().endsWith(".image")
                        ? referred(image.text(), "[Image]", "Image").orElse(image.text())
                        : image.text()));
        words.addAll(split(quadlet.last("Exec").stream().toList()));
        return words;
    }

    private void option(String name, SourceText value) {
        words.add(value.with(name + "=" + value.text()));
    }

    private String source(String source) {
        if (source.matches("[^/]+\\.volume")) {
            return referred(source, "[Volume]", "VolumeName")
                    .orElse("systemd-" + source.replaceFirst("\\.volume$", ""));
        }
        return source.startsWith(".") ? beside(source) : source;
    }

    private Optional<String> referred(String name, String heading, String key) {
        return QuadletFile.key(tracer.files(), beside(name), heading, key);
    }

    private String beside(String path) {
        return path.matches("[/%].*") ? path : HostFile.parent(quadlet.path()) + "/" + path.replaceFirst("^\\./", "");
    }

    private List<SourceText> split(List<SourceText> lines) {
        List<SourceText> split = new ArrayList<>();
        for (SourceText line : lines) {
            try {
                UnitSyntax.split(line.text()).forEach(word -> split.add(line.with(word)));
            } catch (IllegalArgumentException e) {
                tracer.report(ConfigProblem.malformed(
                        line.where(), "Podman cannot use this line: " + Failure.reason(e) + ".", "Correct the line."));
            }
        }
        return split;
    }
}
