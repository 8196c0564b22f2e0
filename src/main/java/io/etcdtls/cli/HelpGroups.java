package io.etcdtls.cli;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The headings under which the help and the man pages list commands and options. */
final class HelpGroups {
    private static final List<Map.Entry<String, List<String>>> COMMANDS = List.of(
            Map.entry(
                    "Commands for moving to TLS",
                    List.of("demo", "audit", "plan", "migrate", "clients", "export", "handover")),
            Map.entry(
                    "Commands for a cluster on TLS",
                    List.of("status", "certs", "rotate", "enroll", "restart", "prune")),
            Map.entry("Commands for trouble, and for going back", List.of("resume", "rollback", "rescue", "revert")));

    private HelpGroups() {}

    /** A command's subcommands by heading. Those of no group come last, so that none goes unlisted. */
    static Map<String, Map<String, CommandLine>> commands(CommandSpec command) {
        Map<String, CommandLine> left = new LinkedHashMap<>(command.subcommands());
        Map<String, Map<String, CommandLine>> groups = new LinkedHashMap<>();
        COMMANDS.forEach(group -> group.getValue().stream()
                .filter(name -> command.parent() == null && left.containsKey(name))
                .forEach(name -> groups.computeIfAbsent(group.getKey(), heading -> new LinkedHashMap<>())
                        .put(name, left.remove(name))));
        if (!left.isEmpty()) {
            groups.put(groups.isEmpty() ? "Commands" : "Other commands", left);
        }
        return groups;
    }

    /** The connection options are the same for every command, and would bury its own. */
    static Map<String, List<OptionSpec>> options(CommandSpec command) {
        return command.options().stream()
                .filter(option -> !option.hidden())
                .sorted(Comparator.comparing(ConnectionOptions::declares))
                .collect(Collectors.groupingBy(
                        option -> ConnectionOptions.declares(option) ? "Connection options" : "Options",
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    /** Puts the groups in the place of picocli's two flat lists. */
    static void install(CommandSpec command) {
        Map<String, IHelpSectionRenderer> sections = command.usageMessage().sectionMap();
        sections.put(UsageMessageSpec.SECTION_KEY_OPTION_LIST_HEADING, help -> "");
        sections.put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
        sections.put(
                UsageMessageSpec.SECTION_KEY_OPTION_LIST,
                help -> headed(options(command), help::optionListExcludingGroups));
        sections.put(
                UsageMessageSpec.SECTION_KEY_COMMAND_LIST,
                help -> headed(commands(command), group -> {
                    Map<String, CommandLine.Help> listed = new LinkedHashMap<>();
                    group.keySet()
                            .forEach(name -> listed.put(name, help.subcommands().get(name)));
                    return help.commandList(listed);
                }));
    }

    private static <T> String headed(Map<String, T> groups, Function<T, String> list) {
        return groups.entrySet().stream()
                .map(group -> "%n%s:%n%s".formatted(group.getKey(), list.apply(group.getValue())))
                .collect(Collectors.joining());
    }
}
