package io.etcdtls.planfile;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.Yaml;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** One mapping of a plan file. Every complaint names the file and the line. */
final class PlanSection {
    private final Path file;
    private final Yaml node;

    PlanSection(Path file, Yaml node, List<String> keys) {
        this.file = file;
        this.node = node;
        if (node.kind() != Yaml.Kind.MAPPING && node.kind() != Yaml.Kind.NULL) {
            throw invalid(
                    node, "\"key: value\" lines are expected here.", "The keys are " + String.join(", ", keys) + ".");
        }
        node.fields().forEach((key, value) -> {
            if (!keys.contains(key)) {
                String typed = key.substring(0, Math.min(key.length(), 60));
                String nearest = keys.stream()
                        .min(Comparator.comparing(known ->
                                LevenshteinDistance.getDefaultInstance().apply(known, typed.toLowerCase(Locale.ROOT))))
                        .orElseThrow();
                throw invalid(
                        value,
                        "The key \"" + typed + "\" is unknown here.",
                        "Did you mean \"" + nearest + "\"? docs/plan.md lists every key.");
            }
            if (node.repeated().contains(key)) {
                throw invalid(value, "The key \"" + key + "\" appears twice.", "Remove one of them.");
            }
        });
    }

    PlanSection section(String key, List<String> keys) {
        return new PlanSection(file, node.at(key), keys);
    }

    List<PlanSection> sections(String key, List<String> keys) {
        if (node.at(key).items().isEmpty()) {
            throw invalid(
                    key,
                    "\"" + key + "\" must be a list with at least one entry.",
                    "Start from a plan that etcdtls plan wrote.");
        }
        return optionalSections(key, keys);
    }

    /** For a list that may be missing or empty. */
    List<PlanSection> optionalSections(String key, List<String> keys) {
        Yaml list = node.at(key);
        if (list.kind() != Yaml.Kind.LIST && list.kind() != Yaml.Kind.NULL) {
            throw invalid(key, "\"" + key + "\" must be a list.", "Begin each entry with \"- \".");
        }
        return list.items().stream()
                .map(item -> new PlanSection(file, item, keys))
                .toList();
    }

    /** A list of values that may be missing or empty. */
    List<String> optionalTexts(String key) {
        Yaml list = node.at(key);
        return list.kind() == Yaml.Kind.NULL
                        || (list.kind() == Yaml.Kind.LIST && list.items().isEmpty())
                ? List.of()
                : texts(key);
    }

    /** A list of at least one value. */
    List<String> texts(String key) {
        List<Yaml> items = node.at(key).items();
        if (items.isEmpty() || items.stream().anyMatch(item -> item.kind() != Yaml.Kind.SCALAR)) {
            throw invalid(
                    key,
                    "\"" + key + "\" must be a list with at least one value.",
                    "Write it as " + key + ": [one, two].");
        }
        return items.stream().map(item -> item.text().strip()).toList();
    }

    Yaml at(String key) {
        return node.at(key);
    }

    Optional<String> text(String key) {
        Yaml value = node.at(key);
        if (value.kind() == Yaml.Kind.MAPPING
                || value.kind() == Yaml.Kind.LIST
                || value.text().contains("\0")) {
            throw invalid(
                    value,
                    "\"" + key + "\" takes a single value.",
                    "Write it on one line, in quotes if it starts with a brace or a bracket.");
        }
        return Optional.of(value.text().strip()).filter(text -> !text.isEmpty());
    }

    String required(String key) {
        return text(key)
                .orElseThrow(() -> invalid(
                        node,
                        "The key \"" + key + "\" is missing.",
                        "Add it, or move the file away and run etcdtls plan."));
    }

    Optional<String> matching(String key, String pattern, String expected) {
        return text(key).map(value -> {
            if (!value.matches(pattern)) {
                throw invalid(key, "\"" + value + "\" is not a valid " + key + ".", "Use " + expected + ".");
            }
            return value;
        });
    }

    String choice(String key, String... choices) {
        return matching(key, "(?i)" + String.join("|", choices), String.join(" or ", choices))
                .orElse(choices[0])
                .toLowerCase(Locale.ROOT);
    }

    boolean flag(String key, boolean otherwise) {
        return matching(key, "(?i)true|false|yes|no|on|off", "true or false")
                .map(value -> value.matches("(?i)true|yes|on"))
                .orElse(otherwise);
    }

    Duration duration(String key, Duration otherwise) {
        try {
            return text(key).map(Durations::parse).orElse(otherwise);
        } catch (IllegalArgumentException e) {
            throw invalid(key, e.getMessage() + ".", "Give a number and a unit.");
        }
    }

    /** A relative path starts at the plan's folder. */
    Optional<Path> path(String key) {
        return text(key)
                .map(text -> Plan.folderOf(file)
                        .resolve(text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text));
    }

    String hostPath(String key) {
        return matching(key, "(/[^/\\p{Cntrl}*?\\[\\\\]+)+/?", "an absolute path on the host")
                .orElse("")
                .replaceFirst("/$", "");
    }

    Failure invalid(String key, String problem, String remedy) {
        return invalid(node.fields().getOrDefault(key, node), problem, remedy);
    }

    Failure invalid(Yaml at, String problem, String remedy) {
        return Failure.invalid(file + ":" + Math.max(1, at.line()), problem, remedy);
    }
}
