package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lifecycle.Exit;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

    @Test
    void commandsAndConnectionOptionsAreGroupedInHelpAndManPages() {
        assertThat(help("etcdtls"))
                .containsSubsequence(
                        "moving to TLS:",
                        "  migrate ",
                        "on TLS:",
                        "  rotate ",
                        "going back:",
                        "  rollback ",
                        "  revert ",
                        "Other commands:\n  help ");
        assertThat(help("etcdtls audit"))
                .containsSubsequence("Options:", "--host", "--help", "Connection options:", "--ssh-config", "--cacert")
                .containsOnlyOnce("--ssh-config");
        CommandLine root = Main.commandLine(name -> true);
        assertThat(ManPage.of(root.getCommandSpec(), "1"))
                .containsSubsequence(".SH COMMANDS FOR MOVING TO TLS", "migrate(1)", "GOING BACK", "revert(1)");
        assertThat(ManPage.of(
                        requireNonNull(root.getSubcommands().get("migrate")).getCommandSpec(), "1"))
                .containsSubsequence(".SH OPTIONS", "yes", ".SH CONNECTION OPTIONS", "cacert");
    }

    @ParameterizedTest
    @MethodSource("commands")
    void theHelpCommandShowsWhatTheOptionDoes(String command) {
        assertThat(printed(command.replaceFirst("etcdtls", "etcdtls help"))).isEqualTo(help(command));
    }

    @ParameterizedTest
    @CsvSource({"renew,rotate", "close,migrate", "expiry,certs expiry", "migrat,migrate", "stauts,status", "FIX,rescue"
    })
    void aWordThatIsNoCommandLeadsToTheRightOne(String word, String command) {
        assertThat(Suggestions.forWord(word))
                .filteredOn(line -> line.startsWith("Did you mean"))
                .containsExactly("Did you mean \"etcdtls " + command + "\"?");
    }

    @Test
    void aWordLikeNoCommandGetsNoSuggestion() {
        assertThat(Suggestions.forWord("frobnicate")).isEmpty();
    }

    private static String help(String command) {
        return printed(command + " --help");
    }

    private static String printed(String command) {
        StringWriter out = new StringWriter();
        int code = Main.commandLine(name -> true)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setOut(new PrintWriter(out))
                .execute(arguments(command));
        assertThat(code).isZero();
        return out.toString();
    }

    private static String[] arguments(String line) {
        return Stream.of(line.strip().split(" +")).skip(1).toArray(String[]::new);
    }
}
