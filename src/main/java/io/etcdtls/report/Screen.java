package io.etcdtls.report;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Redaction;
import java.io.Console;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.WordUtils;

/** One output stream, with colour where a terminal wants it. Text from hosts cannot steer the terminal, or show a password. */
public final class Screen {
    public enum Tone {
        PLAIN(""),
        STRONG("1"),
        FAINT("2"),
        BAD("31"),
        GOOD("32"),
        WARN("33"),
        NOTE("36");

        private final String code;

        Tone(String code) {
            this.code = code;
        }
    }

    public static final int WIDTH = 80;
    // Colours travel as private characters until the text has been cleaned.
    private static final char OPEN = '\uE000';
    private static final char CLOSE = '\uE001';
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");
    private static final int LABEL = 10;
    private static final Pattern ESCAPE = Pattern.compile("\u001B\\[\\d*m");
    private static final Pattern TONE = Pattern.compile(OPEN + "(\\d*)" + CLOSE);

    // Both streams end on the one terminal.
    private static final AtomicInteger UNREAD = new AtomicInteger();

    private final Consumer<String> sink;
    private final boolean colour;

    Screen(Consumer<String> sink, boolean colour) {
        this.sink = sink;
        this.colour = colour;
    }

    /** From Java 22 to 24 there is a console even behind a pipe, and only a newer method tells. */
    public static boolean terminal() {
        return Optional.ofNullable(System.console())
                .filter(console -> {
                    try {
                        return Runtime.version().feature() < 22
                                || Boolean.TRUE.equals(
                                        Console.class.getMethod("isTerminal").invoke(console));
                    } catch (ReflectiveOperationException e) {
                        return false;
                    }
                })
                .isPresent();
    }

    public static boolean capableTerminal() {
        return terminal() && !List.of("", "dumb").contains(System.getenv().getOrDefault("TERM", ""));
    }

    public static Screen of(PrintStream stream) {
        return new Screen(
                text -> {
                    UNREAD.addAndGet(rows(text));
                    stream.println(text);
                },
                capableTerminal()
                        && System.getenv().getOrDefault("NO_COLOR", "").isEmpty());
    }

    /** A person has answered a question, and so has seen what stands above it. */
    public static void markRead() {
        UNREAD.set(0);
    }

    static int unreadRows() {
        return UNREAD.get();
    }

    /** How many rows rendered text takes, as the terminal folds it. */
    static int rows(String rendered) {
        return Arrays.stream(rendered.split("\n", -1))
                .map(line -> ESCAPE.matcher(line).replaceAll("").replace("\t", " ".repeat(8)))
                .mapToInt(line -> Math.max(1, (line.length() + WIDTH - 1) / WIDTH))
                .sum();
    }

    /** The lines that a view would print here, for {@link #rendered}. */
    List<String> collect(Consumer<Screen> view) {
        List<String> lines = new ArrayList<>();
        view.accept(new Screen(text -> lines.addAll(List.of(text.split("\n", -1))), colour));
        return lines;
    }

    void rendered(String line) {
        sink.accept(line);
    }

    /** A paragraph that hangs beside its label. */
    void labelled(String label, String text) {
        String indent = " ".repeat(LABEL);
        line(tone(Tone.STRONG, label)
                + indent.substring(label.length())
                + WordUtils.wrap(Redaction.ofMessage(text), WIDTH - LABEL, "\n" + indent, false));
    }

    public static String tone(Tone tone, String text) {
        return tone == Tone.PLAIN ? text : OPEN + tone.code + CLOSE + text + OPEN + "0" + CLOSE;
    }

    public static String plain(String text) {
        return TONE.matcher(cleaned(text)).replaceAll("");
    }

    private static String cleaned(String text) {
        return CONTROL.matcher(Redaction.ofMessage(text)).replaceAll("?");
    }

    public String render(String text) {
        return colour ? TONE.matcher(cleaned(text)).replaceAll("\u001B[$1m") : plain(text);
    }

    public void line(String text) {
        sink.accept(render(text));
    }

    public void blank() {
        line("");
    }

    /** Wrapped for a terminal only, so that a script can search a whole message. */
    public void paragraph(String text) {
        paragraph("", text);
    }

    public void paragraph(String indent, String text) {
        line(indent
                + (!terminal()
                        ? text
                        : WordUtils.wrap(Redaction.ofMessage(text), WIDTH - indent.length(), "\n" + indent, false)));
    }

    /** What failed, and below it the cause and the remedy. */
    void error(String what, String... paragraphs) {
        line(tone(Tone.BAD, "error") + "  " + what);
        for (String text : paragraphs) {
            paragraph("  ", text);
        }
    }

    public void table(List<List<String>> rows) {
        layOut(rows).forEach(this::line);
    }

    /** The first row is the heading. */
    static List<String> layOut(List<List<String>> rows) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> plain(row.get(column)).length())
                        .max()
                        .orElse(0))
                .toArray();
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            String line = IntStream.range(0, row.size())
                    .mapToObj(column -> row.get(column)
                            + " ".repeat(widths[column] - plain(row.get(column)).length()))
                    .collect(joining("  "))
                    .stripTrailing();
            lines.add(lines.isEmpty() ? tone(Tone.STRONG, line) : line);
        }
        return lines;
    }
}
