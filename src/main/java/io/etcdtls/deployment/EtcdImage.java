package io.etcdtls.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Json;
import io.etcdtls.host.HostFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an image adds to the way that its container is started. On a live host its engine tells. In a copy of a host the
 * image's name has to do.
 *
 * @param name with the place that names it
 * @param variables the image's own ENV
 * @param user the image's USER, or empty for root
 * @param workingFolder where a relative path starts
 */
public record EtcdImage(
        SourceText name,
        Map<String, SourceText> variables,
        List<SourceText> entrypoint,
        List<SourceText> command,
        String user,
        String workingFolder) {

    /** Asks the engine, which is "docker", "podman" or "nerdctl". */
    public static EtcdImage of(String engine, SourceText name, HostFiles files) {
        return HostSpecifiers.answer(
                        files, engine, "image", "inspect", "--format", "{{json .Config}}", "--", name.text())
                .flatMap(json -> inspected(name, json))
                .orElseGet(() -> guessed(name));
    }

    private static Optional<EtcdImage> inspected(SourceText name, String json) {
        try {
            JsonNode config = Json.parse(json);
            SourceText origin = new SourceText("", "image " + name.text());

            return Optional.of(new EtcdImage(
                    name,
                    StartCommand.assignments(words(config.path("Env"), origin)),
                    words(config.path("Entrypoint"), origin),
                    words(config.path("Cmd"), origin),
                    config.path("User").asText(""),
                    config.path("WorkingDir").asText("")));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static List<SourceText> words(JsonNode list, SourceText origin) {
        List<SourceText> words = new ArrayList<>();
        list.forEach(word -> words.add(origin.with(word.asText())));
        return words;
    }

    private static EtcdImage guessed(SourceText name) {
        if (name.text().matches("(.*/)?bitnami\\w*/etcd\\b.*")) {
            return new EtcdImage(
                    name,
                    Map.of(),
                    List.of(name.with(BitnamiScript.ENTRYPOINT)),
                    List.of(name.with(BitnamiScript.RUN)),
                    BitnamiScript.USER,
                    "");
        }
        return new EtcdImage(
                name,
                Map.of(),
                List.of(),
                name.text().contains("etcd") ? List.of(name.with("etcd")) : List.of(),
                "",
                "");
    }

    /**
     * The command that a container of this image runs. Give it to {@link CommandTracer#follow}, once the tracer has
     * entered the container.
     *
     * @param ownEntrypoint replaces the image's, and its command with it
     * @param arguments replace the image's command, if there are any
     * @param given the variables that the container is given
     */
    public StartCommand start(
            Optional<List<SourceText>> ownEntrypoint,
            List<SourceText> arguments,
            Map<String, SourceText> given,
            Container container,
            HostFiles files) {
        Map<String, SourceText> all = new HashMap<>(variables);
        all.putAll(given);
        List<SourceText> words = new ArrayList<>(ownEntrypoint.orElse(entrypoint));
        words.addAll(arguments.isEmpty() && ownEntrypoint.isEmpty() ? command : arguments);
        String program = words.isEmpty() ? "" : words.get(0).text();
        if (program.equals(BitnamiScript.ENTRYPOINT) || program.equals(BitnamiScript.RUN)) {
            return BitnamiScript.start(words, all, name, path -> files.get(container.hostPath(path)));
        }
        // A script inside the image cannot be read. Such scripts pass their arguments on, and on a live host the audit
        // holds that against the process.
        if (program.matches(".*(\\.sh|entrypoint)")
                && !container.mounted(program)
                && name.text().contains("etcd")) {
            words.remove(0);
            if (words.isEmpty()) {
                words.add(name.with("etcd"));
            }
        }
        // Only an image whose entrypoint is etcd can be given flags alone.
        if (!words.isEmpty()
                && words.get(0).text().startsWith("-")
                && name.text().contains("etcd")) {
            words.add(0, name.with("etcd"));
        }
        return new StartCommand(words, all);
    }

    /** Variables may hold secrets. */
    @Override
    public String toString() {
        return name.text();
    }
}
