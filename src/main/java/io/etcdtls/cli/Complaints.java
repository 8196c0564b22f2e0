package io.etcdtls.cli;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.Screen;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import picocli.CommandLine;

/** What the user reads when a command line is wrong, or when etcdtls is.  */
final class Complaints
        implements CommandLine.ITypeConverter<Duration>,
                CommandLine.IParameterExceptionHandler,
                CommandLine.IExecutionExceptionHandler {
    @Override
    public Duration convert(String text) {
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(Failure.reason(e));
        }
    }

    @Override
    public int handleParseException(CommandLine.ParameterException problem, String[] arguments) {
        CommandLine command = problem.getCommandLine();
        if (arguments.length == 0 || String.valueOf(problem.getMessage()).startsWith("Missing required subcommand")) {
            command.usage(command.getErr());
            return Exit.INVALID.code;
        }
        String name = command.getCommandSpec().qualifiedName();
        Screen err = Screen.of(System.err);
        if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && !unmatched.getUnmatched().isEmpty()
                && !command.getSubcommands().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            err.line("error  \"" + word + "\" is not a command of " + name + ".");
            Suggestions.forWord(word).forEach(err::line);
        } else {
            err.line("error  " + problem.getMessage());
            CommandLine.UnmatchedArgumentException.printSuggestions(problem, command.getErr());
        }
        command.getErr().println("See " + name + " --help.");
        return Exit.INVALID.code;
    }

    @Override
    public int handleExecutionException(Exception bug, CommandLine command, CommandLine.ParseResult parsed) {
        command.getErr()
                .println(
                        "This is a bug in etcdtls. If a run had begun, status shows where it stands, and resume or rollback will work.");
        StringWriter trace = new StringWriter();
        bug.printStackTrace(new PrintWriter(trace));
        Screen.of(System.err).line(trace.toString().stripTrailing());
        return Exit.BUG.code;
    }
}
