package io.etcdtls.cli;

import static io.etcdtls.cli.PrintedCommands.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cli.PrintedCommands.Text;
import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Every command that a message, the help or the manual prints is one that the real command line takes. */
class PrintedCommandsTest {
    private static final CommandLine ROOT = Main.commandLine(name -> true);
    private static final String NAMES = String.join("|", ROOT.getSubcommands().keySet());
    // Without the program's name, only an option right after it shows that a word such as "plan" is a command.
    private static final Pattern START =
            Pattern.compile("(?<![\\w-])(?<!(etc|lib|share|opt)/)etcdtls +(?=\\S)|(?<![\\w./-])(?<!etcdtls )(?=("
                    + NAMES + "|certs \\w+) (with )?--?[a-z])");
    private static final Pattern WORD = Pattern.compile("'[^']*'|(?<==| )\"[^\"]*\"(?= |$)| {2,}|\\S+");
    private static final Pattern END = Pattern.compile("[.,;:)\"?]+$");

    /** The commands that were found, and what is wrong with those that are refused. */
    private record Verdict(List<String> commands, List<String> refused) {}

    @Test
    void theManualsCommandsParse() throws IOException {
        List<Text> texts = new ArrayList<>();
        for (Path page : Stream.concat(Stream.of(Path.of("README.md")), PrintedCommands.files("docs", ".md").stream())
                .toList()) {
            texts.addAll(PrintedCommands.inPage(page.toString(), Files.readString(page)));
        }
        Verdict verdict = judge(texts);

        assertThat(verdict.refused()).isEmpty();
        assertThat(verdict.commands()).hasSizeGreaterThan(100);
    }

    @Test
    void theCommandsOfMessagesAndHelpParse() throws IOException {
        Verdict verdict = judge(PrintedCommands.inSources(PrintedCommands.files("src/main/java", ".java")));

        assertThat(verdict.refused()).isEmpty();
        assertThat(verdict.commands()).contains("rescue -f PLAN", "revert -f PLAN", "audit -f plan.yaml -o json");
    }

    @Test
    void theCommandsOfRecordingsAndExamplesParse() throws IOException {
        List<Text> texts = new ArrayList<>();
        for (String folder : List.of(
                "src/test/resources/transcripts",
                "src/main/resources",
                "docs/run.svg",
                "examples",
                "playbooks",
                "certs-templates")) {
            for (Path file : PrintedCommands.files(folder, "")) {
                String text = Files.readString(file).replace("\\\n", " ");
                (folder.endsWith(".svg") ? StringEscapeUtils.unescapeHtml4(text.replaceAll("<[^>]*>", "")) : text)
                        .lines()
                        .forEach(line -> texts.add(new Text(file.toString(), line, false)));
            }
        }
        Verdict verdict = judge(texts);

        assertThat(verdict.refused()).isEmpty();
        assertThat(verdict.commands()).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Run etcdtls migrate -f PLAN --plaintext close.",
                "Once clients have moved, migrate with --plaintext close.",
                "Run etcdtls audit -f PLAN --certs DIR, and see.",
                "Run etcdtls rollback --yes.",
                "Run etcdtls repair -f PLAN.",
                "Run `etcdtls repair`.",
                "Run `etcdtls resume -f PLAN now`.",
                "Try `resume --new-ca`.",
                "```sh\netcdtls plan --host m1 \\\n  --out plan.yaml --plaintext shut\n```"
            })
    void aCommandThatWouldBeRefusedIsFound(String page) {
        assertThat(judge(PrintedCommands.inPage("page", page)).refused()).hasSize(1);
    }

    @Test
    void aMessageIsJudgedAsTheCodeJoinsIt(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Advice.java"), """
                class Advice {
                    String text = "Run etcdtls " + "resume " + plan.options() + (asks ? " --yes" : " --force") + ".";
                }
                """);

        assertThat(judge(PrintedCommands.inSources(List.of(source))).refused())
                .singleElement()
                .asString()
                .contains("resume -f PLAN --force");
    }

    private static Verdict judge(List<Text> texts) {
        Verdict verdict = new Verdict(new ArrayList<>(), new ArrayList<>());
        for (Text text : texts.stream().distinct().toList()) {
            for (MatchResult start : START.matcher(text.words()).results().toList()) {
                boolean named = !start.group().isEmpty();
                if (!named && text.words().substring(0, start.start()).contains("patronictl ")) {
                    // It has a "resume" of its own.
                    continue;
                }
                String rest = text.words().substring(start.end());
                if (!named && rest.startsWith("restart --job-mode")) {
                    // That is systemctl's.
                    continue;
                }
                // "migrate with" an option is advice to somebody who has a plan, as the reader of any finding may.
                List<String> words = command(
                        named
                                ? rest
                                : rest.replaceFirst("^(migrate|audit) with ", "$1 -f PLAN ")
                                        .replaceFirst("^(\\w+( \\w+)?) with ", "$1 "),
                        text.code() && named);
                if (!words.isEmpty() && !words.get(0).equals(UNKNOWN)) {
                    verdict.commands().add(String.join(" ", words));
                    refusal(words, named)
                            .ifPresent(reason -> verdict.refused()
                                    .add(text.where() + ": etcdtls " + String.join(" ", words) + ": " + reason));
                }
            }
        }
        return verdict;
    }

    /** The words up to where the shell or the sentence goes on. Empty where "etcdtls" is only a sentence's subject. */
    private static List<String> command(String text, boolean code) {
        List<String> all = WORD.matcher(
                        text.replaceAll("[\\[\\]]|\\.\\.\\.", "").replaceAll("(?<=\\S) {2,}(?=-)", " "))
                .results()
                .map(MatchResult::group)
                .takeWhile(word -> !word.matches(" +|[|#;]|&&|\\|\\||\\\\\\||\\d?>.*"))
                .toList();
        List<String> words = new ArrayList<>();
        CommandLine command = ROOT;
        boolean wantsValue = false;
        for (int place = 0; place < all.size(); place++) {
            String whole = all.get(place);
            String word =
                    whole.matches("(['\"]).*\\1") ? whole : END.matcher(whole).replaceFirst("");
            boolean beforeOption = word.equals(whole)
                    && place + 1 < all.size()
                    && all.get(place + 1).matches("--?[a-z].*");
            if (!wantsValue && command.getSubcommands().containsKey(word)) {
                command = command.getSubcommands().get(word);
            } else if (!(code
                    || wantsValue
                    || word.matches("--?[a-z].*")
                    || (!words.isEmpty() && word.endsWith(UNKNOWN))
                    || (beforeOption
                            && !(command.getSubcommands().isEmpty()
                                    && command.getCommandSpec()
                                            .positionalParameters()
                                            .isEmpty())))) {
                break;
            }
            words.add(word);
            OptionSpec option = command.getCommandSpec().optionsMap().get(word);
            wantsValue = option != null && option.arity().min() > 0;
            if (!word.equals(whole)) {
                break;
            }
        }
        return words;
    }

    /** @param whole whether it is given to be run, and so needs all that its command requires */
    private static Optional<String> refusal(List<String> words, boolean whole) {
        // A command's bare name only refers to it, and a part that is not known may be the options that seem to be
        // missing.
        List<String> known = new ArrayList<>();
        boolean complete = whole && words.stream().anyMatch(word -> word.startsWith("-"));
        for (String word : words) {
            boolean value = !known.isEmpty() && takesValue(known.get(known.size() - 1));
            if (word.endsWith(UNKNOWN) && !value) {
                complete = false;
                Stream.of(word.replace(UNKNOWN, ""))
                        .filter(start -> !start.isEmpty())
                        .forEach(known::add);
            } else {
                known.add(value && word.matches("[A-Z]+") ? sample(known.get(known.size() - 1), word) : word);
            }
        }
        CommandLine line = Main.commandLine(name -> known.contains(name));
        try {
            List<CommandLine> path =
                    line.parseArgs(known.toArray(String[]::new)).asCommandLineList();
            CommandLine last = path.get(path.size() - 1);
            if (last.getCommand() instanceof BaseCommand command
                    && !last.isUsageHelpRequested()
                    && (complete || known.contains("-f"))) {
                command.checkUsage();
            }
            return Optional.empty();
        } catch (CommandLine.MissingParameterException e) {
            return complete || !e.getCommandLine().getUnmatchedArguments().isEmpty()
                    ? Optional.of(String.valueOf(e.getMessage()))
                    : Optional.empty();
        } catch (CommandLine.ParameterException | Failure e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private static boolean takesValue(String option) {
        return commands(ROOT)
                .map(command -> command.getCommandSpec().optionsMap().get(option))
                .anyMatch(spec -> spec != null && spec.arity().min() > 0);
    }

    /** A value in place of a placeholder, for the options that do not take just any word. */
    private static String sample(String option, String placeholder) {
        Class<?> type = commands(ROOT)
                .flatMap(command ->
                        Stream.ofNullable(command.getCommandSpec().optionsMap().get(option)))
                .findFirst()
                .orElseThrow()
                .type();
        return type.isEnum() ? type.getEnumConstants()[0].toString() : type == Duration.class ? "1s" : placeholder;
    }

    private static Stream<CommandLine> commands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(PrintedCommandsTest::commands));
    }
}
