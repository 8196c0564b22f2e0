package io.etcdtls.deployment;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A place in a script, which knows its line. */
final class ShellCursor {
    private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();
    private final String text;
    private final Function<Integer, String> place;
    private int position;
    private int line = 1;

    /** @param place gives the "file:line" of a line of this text */
    ShellCursor(String text, Function<Integer, String> place) {
        this.text = text;
        this.place = place;
    }

    String where() {
        return place.apply(line);
    }

    /** Gives the place of each line of a text that begins here. */
    Function<Integer, String> placesFromHere() {
        int above = line - 1;
        return inner -> place.apply(above + inner);
    }

    char previous() {
        return text.charAt(position - 1);
    }

    boolean more() {
        return position < text.length();
    }

    char peek() {
        return text.charAt(position);
    }

    char next() {
        line += peek() == '\n' ? 1 : 0;
        return text.charAt(position++);
    }

    void moveTo(int end) {
        while (position < end) {
            next();
        }
    }

    /** Passes the rest of the text. */
    void finish() {
        moveTo(text.length());
    }

    /** Passes the bracket that opens here, and gives what it holds. If it never closes, nothing is passed. */
    Optional<String> bracketed() {
        int from = position;
        int end = closing(from);
        if (end < 0) {
            return Optional.empty();
        }
        moveTo(end + 1);
        return Optional.of(text.substring(from + 1, end));
    }

    /** Where the bracket at that position closes, or -1. */
    int closing(int from) {
        char opener = text.charAt(from);
        char closer = opener == '(' ? ')' : '}';
        int open = 0;
        for (int i = from; i < text.length(); i++) {
            open += text.charAt(i) == opener ? 1 : text.charAt(i) == closer ? -1 : 0;
            if (open == 0) {
                return i;
            }
        }
        return -1;
    }

    boolean sees(String pattern) {
        return matcher(pattern).lookingAt();
    }

    boolean skip(String pattern) {
        return read(pattern) != null;
    }

    /** Passes the pattern if it stands here. */
    @Nullable
    MatchResult read(String pattern) {
        Matcher match = matcher(pattern);
        if (!match.lookingAt()) {
            return null;
        }
        moveTo(match.end());
        return match;
    }

    Matcher matcher(String pattern) {
        return PATTERNS.computeIfAbsent(pattern, Pattern::compile).matcher(text).region(position, text.length());
    }
}
