package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.text.similarity.LevenshteinDistance;
import picocli.CommandLine;

/** What somebody may have meant by a word that is no command. Likeness alone would lead from "renew" to "prune". */
final class Suggestions {
    private static final int TYPO = 2;

    /** Each key is a pattern of the words that people try. */
    private static final Map<String, List<String>> MEANINGS = Map.of(
            "renew|reissue|refresh", List.of("rotate"),
            "close|enable|apply|secure|start|run", List.of("migrate"),
            "undo|restore", List.of("rollback", "revert"),
            "disable|downgrade", List.of("revert"),
            "check|verify|validate|lint", List.of("audit", "certs check"),
            "repair|fix|recover", List.of("rescue"),
            "continue|retry", List.of("resume"),
            "add|join|replace", List.of("enroll"),
            "init|discover", List.of("plan"),
            "clean|cleanup", List.of("prune"));

    private Suggestions() {}

    /** The lines that name each likely command, with what it does. */
    static List<String> forWord(String typed) {
        String word = typed.toLowerCase(Locale.ROOT);
        Map<String, CommandLine> commands = new LinkedHashMap<>();
        collect(Main.commandLine(name -> true), "", commands);
        List<String> meant = MEANINGS.entrySet().stream()
                .filter(meaning -> word.matches(meaning.getKey()))
                .map(Map.Entry::getValue)
                .findAny()
                .orElseGet(() -> nearest(word, commands));
        List<String> lines = new ArrayList<>();
        for (String name : meant) {
            lines.add("Did you mean \"etcdtls " + name + "\"?");
            lines.add("  "
                    + String.join(
                            " ",
                            requireNonNull(commands.get(name))
                                    .getCommandSpec()
                                    .usageMessage()
                                    .header()));
        }
        if (word.equals("close")) {
            lines.add("  With --host it offers to close plaintext. In a plan, set \"plaintext: close\".");
        }
        return lines;
    }

    private static void collect(CommandLine parent, String prefix, Map<String, CommandLine> commands) {
        parent.getSubcommands().forEach((name, command) -> {
            commands.put(prefix + name, command);
            collect(command, prefix + name + " ", commands);
        });
    }

    private static List<String> nearest(String word, Map<String, CommandLine> commands) {
        TreeMap<Integer, List<String>> byDistance = new TreeMap<>();
        commands.forEach((path, command) -> byDistance
                .computeIfAbsent(
                        word.length() > TYPO && command.getCommandName().startsWith(word)
                                ? 0
                                : LevenshteinDistance.getDefaultInstance().apply(word, command.getCommandName()),
                        distance -> new ArrayList<>())
                .add(path));
        return byDistance.firstKey() <= TYPO ? byDistance.firstEntry().getValue() : List.of();
    }
}
