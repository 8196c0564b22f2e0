package io.etcdtls.deployment;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The "if" blocks that a script is in. A block is read unless its test is a simple {@code [[ WORD =~ PATTERN ]]} that is
 * known to fail. A loop's variable stands for all of its words, and a test of it holds if it holds for any.
 */
final class ShellConditions {
    // Only patterns this plain are evaluated, since none of them can be invalid or slow.
    private static final Pattern PLAIN = Pattern.compile("\\^?([\\w=.-]\\??){1,20}\\$?");

    private final Deque<Boolean> failed = new ArrayDeque<>();
    private boolean failing;

    /** Takes the script's next command, and says whether it would run. */
    boolean admits(List<SourceText> command) {
        List<String> words = command.stream().map(SourceText::text).toList();
        for (int i = 0; i < words.size(); i++) {
            switch (words.get(i)) {
                case "if" -> {
                    failed.push(false);
                    failing = fails(words.subList(i + 1, words.size()));
                    return !failed.contains(true);
                }
                case "then" -> replace(failing);
                case "else", "elif" -> replace(false);
                case "fi" -> failed.poll();
                case "do", "{" -> {}
                default -> {
                    // Between "if" and "then" this is a second test, which may hold.
                    failing = false;
                    return !failed.contains(true);
                }
            }
        }
        return !failed.contains(true);
    }

    private void replace(boolean skipped) {
        if (failed.poll() != null) {
            failed.push(skipped);
        }
        failing = false;
    }

    private static boolean fails(List<String> test) {
        int operator = test.size() - 3;
        if (operator < 1
                || !test.get(0).equals("[[")
                || test.contains("!")
                || !test.get(operator).equals("=~")
                || !test.get(operator + 2).equals("]]")
                || !PLAIN.matcher(test.get(operator + 1)).matches()) {
            return false;
        }
        Pattern pattern = Pattern.compile(test.get(operator + 1), Pattern.MULTILINE);
        return test.subList(1, operator).stream()
                .noneMatch(word -> word.startsWith(SourceText.UNKNOWN)
                        || pattern.matcher(word).find());
    }
}
