package io.etcdtls.deployment;

import io.etcdtls.cluster.LocalFiles;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the values of variables into text, within a limit on its size. */
public final class Expansion {
    private Expansion() {}

    /** Replaces each match by what its first group stands for, and stops a value that grows without bound. */
    public static String substitute(Pattern pattern, String text, UnaryOperator<String> value) {
        StringBuilder result = new StringBuilder();
        Matcher match = pattern.matcher(text);
        while (match.find()) {
            match.appendReplacement(result, Matcher.quoteReplacement(value.apply(match.group(1))));
            requireBounded(result);
        }
        return match.appendTail(result).toString();
    }

    public static void requireBounded(CharSequence text) {
        if (text.length() > LocalFiles.MAX_BYTES) {
            throw new IllegalArgumentException("a value expands past the limit of 1 MiB");
        }
    }
}
