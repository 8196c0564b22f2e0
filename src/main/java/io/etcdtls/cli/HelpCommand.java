package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;

import io.etcdtls.lifecycle.Exit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** picocli's own help command takes one word only, and so cannot show "certs issue". */
@Command(
        name = "help",
        header = "Show a command's options and examples.",
        footer = {"  etcdtls help migrate"})
final class HelpCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "COMMAND",
            description = "A command, such as migrate or certs issue.",
            completionCandidates = Names.class)
    List<String> words = new ArrayList<>();

    @Spec
    @Nullable
    CommandSpec model;

    @Override
    public Integer call() {
        CommandLine command = Main.commandLine(name -> true);
        for (String word : words) {
            CommandLine next = command.getSubcommands().get(word);
            if (next == null) {
                throw new CommandLine.UnmatchedArgumentException(command, List.of(word));
            }
            command = next;
        }
        CommandLine asked = requireNonNull(model).commandLine();
        command.usage(asked.getOut(), asked.getColorScheme());
        return Exit.DONE.code;
    }

    /** What the shell offers after "help". */
    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Main.names().iterator();
        }
    }
}
