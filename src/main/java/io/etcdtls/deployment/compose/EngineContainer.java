package io.etcdtls.deployment.compose;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Json;
import io.etcdtls.deployment.EtcdImage;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A container that Compose has made, running or not, as "docker inspect" shows it. */
record EngineContainer(JsonNode inspected) {
    private static final String LABEL = "com.docker.compose.";

    /** A question would wake a socket-activated engine, so one that has not run is not asked. */
    static boolean engineRuns(HostFiles host) {
        List<String> folders = List.of("/run/docker", "/run/snap.docker");
        host.prefetch(folders);
        return folders.stream().anyMatch(folder -> host.get(folder).exists());
    }

    static Optional<EngineContainer> withId(String id, HostFiles host) {
        return !id.isEmpty() && engineRuns(host)
                ? HostSpecifiers.answer(host, "docker", "inspect", "--format", "{{json .}}", id)
                        .flatMap(EngineContainer::parse)
                : Optional.empty();
    }

    /** Newest first. */
    static List<EngineContainer> all(HostFiles host) {
        String list = "docker ps -aq | xargs -r docker inspect --format '{{json .}}'";
        String inspected =
                engineRuns(host) ? HostSpecifiers.answer(host, "sh", "-c", list).orElse("") : "";
        return inspected.lines().flatMap(line -> parse(line).stream()).toList();
    }

    static Optional<EngineContainer> parse(String json) {
        try {
            return Optional.of(new EngineContainer(Json.parse(json)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** What "compose run" leaves is no service's container. */
    boolean isService() {
        return label("project.working_dir").startsWith("/")
                && !service().isEmpty()
                && !label("oneoff").equalsIgnoreCase("true");
    }

    String service() {
        return label("service");
    }

    String label(String name) {
        return inspected.at("/Config/Labels").path(LABEL + name).asText("");
    }

    String text(String pointer) {
        return inspected.at(pointer).asText("");
    }

    /** The labels list the files, but do not say whether -f named them. The usual ones are taken as found by Compose. */
    Invocation invocation(HostFiles host) {
        Invocation usual = Invocation.in(label("project.working_dir"));
        List<String> files = usual.inFolder(list("project.config_files"));
        List<String> loaded = new Project(usual, host, problem -> {})
                .documents().stream().map(Document::path).toList();
        List<String> overrides = usual.inFolder(Invocation.OVERRIDE_FILES);
        // An override file that is older than the container, and that it was made without, shows that -f was given.
        boolean passedOver = loaded.stream()
                .anyMatch(path -> overrides.contains(path)
                        && !files.contains(path)
                        && !host.get(path).content().text().startsWith(OverrideFile.HEADING)
                        && host.get(path).modified().toString().compareTo(text("/Created")) < 0);
        boolean found =
                !passedOver && files.stream().allMatch(path -> loaded.contains(path) || overrides.contains(path));
        return new Invocation(
                usual.folder(),
                found ? List.of() : files,
                usual.inFolder(list("project.environment_file")),
                label("project"),
                Optional.empty(),
                false,
                List.of());
    }

    private List<String> list(String label) {
        return Arrays.stream(label(label).split(","))
                .filter(path -> !path.isEmpty())
                .toList();
    }

    /** Each mount, and where the host keeps it. */
    Map<Mount, String> mounts() {
        Map<Mount, String> mounts = new LinkedHashMap<>();
        for (JsonNode mount : inspected.path("Mounts")) {
            String path = mount.path("Source").asText("");
            String volume = mount.path("Name").asText("");
            if (!path.isEmpty()) {
                String source =
                        volume.isEmpty() ? Syntax.path("/", path) : volume.matches("[0-9a-f]{64}") ? "" : volume;
                String target = Syntax.path("/", mount.path("Destination").asText(""));
                mounts.put(new Mount(source, target, !mount.path("RW").asBoolean(true)), path);
            }
        }
        return mounts;
    }

    /** The keys for which a new container would get something else. etcd's own settings are held against its process. */
    List<String> differences(Definition files, EtcdImage image) {
        Map<String, Boolean> same = new LinkedHashMap<>();
        same.put("image", image.name().text().equals(text("/Config/Image")));
        same.put(
                "user",
                files.text("user").map(SourceText::text).orElse(image.user()).equals(text("/Config/User")));
        boolean hostNetwork =
                files.text("network_mode").map(SourceText::text).orElse("").equals("host");
        same.put("network_mode", hostNetwork == text("/HostConfig/NetworkMode").equals("host"));
        same.put(
                "volumes",
                files.last("volumes_from").isPresent() || theirs(files.mounts()).equals(theirs(mounts().keySet())));

        same.put("ports", files.ports().map(ports()::equals).orElse(true));
        Map<String, String> wanted = new HashMap<>();
        Stream.of(image.variables(), files.environment())
                .forEach(some -> some.forEach((name, value) -> wanted.put(name, value.text())));
        Map<String, String> given = new HashMap<>();
        inspected.at("/Config/Env").forEach(entry -> {
            String[] parts = entry.asText().split("=", 2);
            if (parts.length == 2) {
                given.put(parts[0], parts[1]);
            }
        });
        // The client adds proxy variables from its own configuration.
        Stream.of(wanted, given).forEach(some -> some.keySet().removeIf(name -> name.matches("ETCD_.*|(?i:.*_proxy)")));
        same.put("environment", wanted.equals(given));
        return same.entrySet().stream()
                .filter(key -> !key.getValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Each as "published:target". */
    private Set<String> ports() {
        Set<String> ports = new HashSet<>();
        for (Map.Entry<String, JsonNode> port :
                inspected.at("/HostConfig/PortBindings").properties()) {
            String target = port.getKey().replaceFirst("/.*", "");
            port.getValue()
                    .forEach(binding -> ports.add(binding.path("HostPort").asText("") + ":" + target));
        }
        return ports;
    }

    private static Set<Mount> theirs(Collection<Mount> mounts) {
        return mounts.stream()
                .filter(mount -> !mount.likeOurs() && !mount.source().isEmpty())
                .collect(Collectors.toSet());
    }

    /** Its variables may hold secrets. */
    @Override
    public String toString() {
        return text("/Name");
    }
}
