package io.etcdtls.clients;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What moves one client on one host to TLS. The names are released, as the JSON of "clients".
 *
 * @param file null if the file with its settings was not found
 * @param issue the command that makes its pair, or null if it needs none or has one
 * @param user who must be able to read the files
 * @param restart null unless a service runs just this client
 */
public record ClientChange(
        String member,
        String program,
        @Nullable String file,
        @Nullable String issue,
        List<Copy> copy,
        String user,
        List<Edit> edits,
        @Nullable String restart,
        List<String> notes) {

    /** From the operator's machine to the host. */
    public record Copy(String from, String to) {}

    /** With no old value, the setting is to be added. */
    public record Edit(String key, @Nullable String from, String to) {}

    /** No line depends on its indentation, which a terminal's wrapping would drop. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>(List.of("To move " + program + " on " + member + "'s host to TLS:"));
        List<List<String>> steps = new ArrayList<>();
        if (issue != null) {
            steps.add(List.of("Issue its pair:", "   " + issue));
        }
        if (!copy.isEmpty()) {
            steps.add(Stream.concat(
                            Stream.of("Copy to that host, with owner " + user + " and mode 0600:"),
                            copy.stream().map(one -> "   " + one.from() + " -> " + one.to()))
                    .toList());
        }
        if (!edits.isEmpty()) {
            List<String> step =
                    new ArrayList<>(List.of(file == null ? "Where its settings are kept:" : "In " + file + ":"));
            for (Edit edit : edits) {
                String key = edit.key() + (edit.key().matches("--.*|[A-Z0-9_]+") ? "=" : ": ");
                if (edit.from() != null) {
                    step.add("   - " + key + edit.from());
                }
                step.add("   + " + key + edit.to());
            }
            steps.add(step);
        }
        if (restart != null) {
            steps.add(List.of("Restart it there:", "   " + restart));
        }
        for (int i = 0; i < steps.size(); i++) {
            lines.add((i + 1) + ". " + String.join("\n", steps.get(i)));
        }
        lines.addAll(notes);
        return lines;
    }
}
