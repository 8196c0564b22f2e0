package io.etcdtls.deployment.systemd;

import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.SourceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** systemd's way of splitting a value into words, and of putting variables into a command line. */
public final class UnitSyntax {
    private static final Pattern BRACED = Pattern.compile("\\$(\\$|\\{\\w+})");
    private static final Pattern ESCAPE = Pattern.compile("x([0-9a-fA-F]{2})|([0-3][0-7]{2})");

    private UnitSyntax() {}

    public static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean open = false;
        char quote = 0;
        int i = 0;
        while (i < line.length()) {
            char c = line.charAt(i++);
            if (quote == 0 && Character.isWhitespace(c)) {
                if (open) {
                    words.add(word.toString());
                }
                word.setLength(0);
                open = false;
                continue;
            }
            open = true;
            if (c == '\\' && i < line.length()) {
                i = unescape(line, i, word);
            } else if (quote == 0 && (c == '"' || c == '\'')) {
                quote = c;
            } else if (quote != 0 && c == quote) {
                quote = 0;
            } else {
                word.append(c);
            }
        }
        if (quote != 0) {
            throw new IllegalArgumentException("a quote is never closed");
        }
        if (open) {
            words.add(word.toString());
        }
        return words;
    }

    private static int unescape(String line, int at, StringBuilder word) {
        Matcher numeric = ESCAPE.matcher(line).region(at, line.length());
        if (numeric.lookingAt()) {
            word.append((char)
                    (numeric.group(1) != null
                            ? Integer.parseInt(numeric.group(1), 16)
                            : Integer.parseInt(numeric.group(2), 8)));
            return numeric.end();
        }
        int known = "ntrs\\\"' ;".indexOf(line.charAt(at));
        word.append(known < 0 ? "\\" + line.charAt(at) : String.valueOf("\n\t\r \\\"' ;".charAt(known)));
        return at + 1;
    }

    /** A lone $NAME becomes any number of words, and ${NAME} becomes part of one. */
    static List<SourceText> expand(List<SourceText> words, Map<String, SourceText> variables) {
        UnaryOperator<String> value = reference -> reference.equals("$")
                ? "$"
                : variables
                        .getOrDefault(reference.replaceAll("[{}]", ""), new SourceText("", ""))
                        .text();
        List<SourceText> expanded = new ArrayList<>();
        for (SourceText word : words) {
            if (word.text().matches("\\$\\w+")) {
                SourceText whole = variables.getOrDefault(word.text().substring(1), word.with(""));
                split(whole.text()).forEach(part -> expanded.add(whole.with(part)));
            } else {
                expanded.add(word.with(Expansion.substitute(BRACED, word.text(), value)));
            }
        }
        return expanded;
    }

    static ConfigProblem unusable(SourceText line, String problem, String remedy) {
        return ConfigProblem.malformed(line.where(), "systemd cannot use this line: " + problem + ".", remedy);
    }
}
