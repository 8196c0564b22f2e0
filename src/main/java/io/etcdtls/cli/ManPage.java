package io.etcdtls.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** One command's help as roff. picocli's own generator writes AsciiDoc, which takes JRuby to convert. */
final class ManPage {
    private final StringBuilder roff = new StringBuilder();

    private ManPage() {}

    static String name(CommandSpec command) {
        return command.qualifiedName("-");
    }

    static String of(CommandSpec command, String version) {
        return new ManPage().render(command, version);
    }

    private String render(CommandSpec command, String version) {
        UsageMessageSpec help = command.usageMessage();
        roff.append(".TH \"%s\" 1 \"\" \"etcdtls %s\" \"etcdtls manual\"\n.nh\n.ad l\n"
                .formatted(name(command).toUpperCase(Locale.ROOT), version));
        section("NAME", name(command) + " - " + String.join(" ", help.header()));
        section("SYNOPSIS", command.commandLine().getHelp().synopsis(0).strip().replaceAll("\\s+", " "));
        section("DESCRIPTION", String.join(" ", help.description().length > 0 ? help.description() : help.header()));

        HelpGroups.commands(command).forEach((heading, group) -> {
            Map<String, String> commands = new LinkedHashMap<>();
            group.values()
                    .forEach(child -> commands.put(
                            name(child.getCommandSpec()) + "(1)",
                            String.join(
                                    " ", child.getCommandSpec().usageMessage().header())));
            list(heading, commands);
        });
        arguments("ARGUMENTS", command.positionalParameters());
        HelpGroups.options(command).forEach(this::arguments);
        list("EXIT STATUS", help.exitCodeList());

        roff.append(".SH EXAMPLES\n.nf\n");
        for (String example : help.footer()) {
            line(example.strip());
        }
        roff.append(".fi\n");
        section(
                "SEE ALSO",
                (command.parent() == null ? "" : name(command.parent()) + "(1). ")
                        + "The manual is in docs/ of the archive, or in /usr/share/doc/etcdtls/docs.");
        return roff.toString();
    }

    private void arguments(String title, List<? extends ArgSpec> arguments) {
        Map<String, String> items = new LinkedHashMap<>();
        arguments.forEach(argument -> items.put(label(argument), String.join(" ", argument.description())));
        list(title, items);
    }

    private static String label(ArgSpec argument) {
        return argument instanceof OptionSpec option
                ? String.join(", ", option.names()) + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
                : argument.paramLabel();
    }

    private void section(String title, String text) {
        roff.append(".SH ").append(title).append('\n');
        line(text);
    }

    private void list(String title, Map<String, String> items) {
        if (!items.isEmpty()) {
            roff.append(".SH ").append(title.toUpperCase(Locale.ROOT)).append('\n');
            items.forEach((term, text) -> {
                roff.append(".TP\n\\fB").append(escape(term)).append("\\fR\n");
                line(text);
            });
        }
    }

    private void line(String text) {
        // A line that starts with a dot would be a request.
        roff.append(text.startsWith(".") ? "\\&" : "").append(escape(text)).append('\n');
    }

    /** roff would make typographic marks of these, and an example must survive being pasted. */
    private static String escape(String text) {
        return text.replace("\\", "\\e")
                .replace("-", "\\-")
                .replace("'", "\\(aq")
                .replace("~", "\\(ti");
    }
}
