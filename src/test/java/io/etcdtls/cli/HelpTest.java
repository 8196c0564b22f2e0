package io.etcdtls.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lifecycle.Exit;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
    static Stream<String> commands() {
        return names(Main.commandLine(name -> true));
    }

    private static Stream<String> names(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec().qualifiedName()),
                command.getSubcommands().values().stream().flatMap(HelpTest::names));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpListsEveryExitCode(String command) {
        String help = help(command).replaceAll("\\s+", " ");

        for (Exit exit : Exit.values()) {
            assertThat(help).contains(exit.code + " " + exit.meaning);
        }
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpHasExamplesThatParse(String command) {
        assertThat(help(command)).containsPattern("Examples:\\R +" + command);

        List<CommandLine> path = Main.commandLine(command::contains)
                .parseArgs(arguments(command + " --help"))
                .asCommandLineList();
        for (String example :
                path.get(path.size() - 1).getCommandSpec().usageMessage().footer()) {
            assertThat(Main.commandLine(example::contains)
                            .parseArgs(arguments(example))
                            .unmatched())
                    .as(example)
                    .isEmpty();
        }
    }

    private static String help(String command) {
        StringWriter out = new StringWriter();
        int code = Main.commandLine(command::contains)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setOut(new PrintWriter(out))
                .execute(arguments(command + " --help"));
        assertThat(code).isZero();
        return out.toString();
    }

    private static String[] arguments(String line) {
        return Stream.of(line.strip().split(" +")).skip(1).toArray(String[]::new);
    }
}
