package io.etcdtls.clients;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The one text that tells an operator how to move a client to TLS, on all of its hosts. */
public record Recipe(List<ClientChange> hosts) {
    public static List<Recipe> of(List<ClientChange> changes) {
        return grouped(changes, change -> change.program() + change.application()).stream()
                .map(Recipe::new)
                .toList();
    }

    /** The lines that are to be pasted are indented, and must not be wrapped. */
    public List<String> lines() {
        ClientChange first = hosts.get(0);
        List<String> steps = new ArrayList<>();
        if (first.application() != null) {
            steps.add("Put this in the plan, and leave plaintext open until it has moved:\n  applications:\n    - "
                    + first.application());
            steps.add("Deliver its files, which every later run keeps current:\n  " + first.deliver());
        }
        List<ClientChange> edited =
                hosts.stream().filter(change -> !change.edits().isEmpty()).toList();
        for (List<ClientChange> alike : grouped(edited, Recipe::settings)) {
            String file = alike.get(0).file();
            steps.add("Prepare this change to " + (file == null ? "its settings" : file)
                    + (alike.size() == hosts.size() ? "" : on(alike)) + ":" + edits(alike.get(0)));
        }
        steps.addAll(first.order());

        List<String> lines = new ArrayList<>(List.of("To move " + first.program() + on(hosts) + " to TLS:"));
        for (int i = 0; i < steps.size(); i++) {
            ((i + 1) + ". " + steps.get(i)).lines().forEach(lines::add);
        }
        hosts.stream().flatMap(change -> change.notes().stream()).distinct().forEach(lines::add);
        return lines;
    }

    private static String settings(ClientChange change) {
        return change.file() + edits(change);
    }

    /** A difference for settings that were read, and otherwise the settings whole. */
    private static String edits(ClientChange change) {
        StringBuilder text = new StringBuilder();
        Set<String> sections = new HashSet<>();
        for (ClientChange.Edit edit : change.edits()) {
            String separator = edit.key().matches("--.*|[A-Z0-9_]+") ? "=" : ": ";
            if (change.member().isEmpty()) {
                List<String> path = List.of(edit.key().split("\\."));
                for (int depth = 1; depth <= path.size(); depth++) {
                    if (sections.add(String.join(".", path.subList(0, depth)))) {
                        text.append("\n" + "  ".repeat(depth) + path.get(depth - 1)
                                + (depth < path.size() ? ":" : separator + edit.to()));
                    }
                }
            } else {
                text.append(edit.from() == null ? "" : "\n  - " + edit.key() + separator + edit.from());
                text.append("\n  + " + edit.key() + separator + edit.to());
            }
        }
        return text.toString();
    }

    private static String on(List<ClientChange> changes) {
        String members = changes.stream().map(ClientChange::member).distinct().collect(Collectors.joining(", "));
        return members.isEmpty() ? "" : " on " + members;
    }

    private static Collection<List<ClientChange>> grouped(
            List<ClientChange> changes, Function<ClientChange, String> key) {
        return changes.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}
