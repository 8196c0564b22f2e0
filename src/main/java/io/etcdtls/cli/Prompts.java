package io.etcdtls.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.host.Parallel;
import io.etcdtls.report.Dialogue;
import io.etcdtls.report.Screen;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jline.builtins.Completers;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** Questions to a person: with line editing on a capable terminal, and as plain lines on a dumb one or behind a pipe. */
final class Prompts implements Dialogue {

    private static final int USUAL_HEIGHT = 24;

    private final Screen screen;
    private final Optional<Terminal> terminal;
    private final BufferedReader plain = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    Prompts(Screen screen) {
        this.screen = screen;
        this.terminal = Screen.capableTerminal() ? open() : Optional.empty();
    }

    static boolean inputIsTerminal() {
        return isTerminal(0);
    }

    /** Java 17 can only tell whether input and output are both a terminal. */
    static boolean isTerminal(int descriptor) {
        try {
            return Screen.terminal()
                    || new ProcessBuilder("/bin/sh", "-c", "test -t " + descriptor)
                                    .inheritIO()
                                    .start()
                                    .onExit()
                                    .join()
                                    .exitValue()
                            == 0;
        } catch (IOException e) {
            return false;
        }
    }

    private static Optional<Terminal> open() {
        try {
            return Optional.of(TerminalBuilder.builder()
                    .system(true)
                    .provider("exec")
                    .dumb(false)
                    .graphemeCluster(false)
                    .signalHandler(signal -> {
                        if (signal == Terminal.Signal.INT) {
                            Interruption.request();
                        }
                    })
                    .build());
        } catch (IOException | IllegalStateException e) {
            return Optional.empty();
        }
    }

    @Override
    public boolean canRedraw() {
        return terminal.isPresent();
    }

    @Override
    public int width() {
        return terminal.map(open -> open.getSize().getColumns())
                .filter(columns -> columns > 0)
                .orElse(Screen.WIDTH);
    }

    /** Behind a pipe nothing scrolls away. */
    @Override
    public int height() {
        return terminal.map(open -> open.getSize().getRows())
                .filter(rows -> rows > 1)
                .orElse(Screen.terminal() ? USUAL_HEIGHT : Integer.MAX_VALUE);
    }

    @Override
    public boolean more(String question) {
        return !line(Screen.tone(Screen.Tone.FAINT, question), false).matches("(?i)q(uit)?|no?");
    }

    String line(String question, boolean completePaths) {
        Screen.markRead();
        try {
            if (terminal.isPresent()) {
                LineReaderBuilder reader = LineReaderBuilder.builder()
                        .terminal(terminal.get())
                        .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true);
                return (completePaths
                                ? reader.completer(new Completers.DirectoriesCompleter(
                                        Path.of("").toAbsolutePath()))
                                : reader)
                        .build()
                        .readLine(screen.render(question).replace("%", "%%") + " ")
                        .strip();
            }
            System.err.print(Screen.plain(question) + " ");
            CompletableFuture<Optional<String>> answer = Parallel.start(this::readPlain);
            while (!answer.isDone() && !Interruption.requested()) {
                Parallel.sleep(Duration.ofMillis(20));
            }
            return answer.getNow(Optional.empty()).orElseThrow(Abandoned::new).strip();
        } catch (UserInterruptException | EndOfFileException e) {
            throw new Abandoned();
        }
    }

    private Optional<String> readPlain() {
        try {
            return Optional.ofNullable(plain.readLine());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The first choice is the default. A number, or the start of a choice, picks it. */
    @Override
    public String choose(String question, String... choices) {
        List<String> all = List.of(choices);
        while (true) {
            String answer = line(question + " " + Screen.tone(Screen.Tone.FAINT, "[" + all.get(0) + "]"), false)
                    .toLowerCase(Locale.ROOT);
            List<String> matching = all.stream()
                    .filter(choice ->
                            choice.startsWith(answer) || answer.equals(String.valueOf(all.indexOf(choice) + 1)))
                    .toList();
            if (answer.isEmpty() || matching.size() == 1) {
                return matching.get(0);
            }
            screen.paragraph(
                    "  ",
                    "\"" + answer + "\" is not " + (matching.isEmpty() ? "a choice" : "enough to tell") + ". Type "
                            + String.join(", ", all) + ", or Enter for " + all.get(0) + ".");
        }
    }

    boolean typedYes(String question) {
        screen.paragraph(question);
        return yesOrNo("Type yes to go ahead, or no:", Optional.empty());
    }

    boolean typedYesOrDiff(Runnable showDiff) {
        return yesOrNo("Type yes to go ahead, diff to see every change, or no:", Optional.of(showDiff));
    }

    /** Only the whole word counts, so that no stray Enter starts a change in production. */
    private boolean yesOrNo(String question, Optional<Runnable> showDiff) {
        // An Enter too many in the pager should not end the command either.
        boolean paged = false;
        while (true) {
            String answer = line(question, false).toLowerCase(Locale.ROOT);
            if (answer.matches("yes|no?") || (answer.isEmpty() && !paged)) {
                return answer.equals("yes");
            }
            if (showDiff.isPresent() && answer.matches("d(iffs?)?")) {
                showDiff.get().run();
                paged = true;
            } else {
                screen.line("  Only the whole word \"yes\" goes ahead.");
            }
        }
    }
}
