package io.etcdtls.deployment;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The "if" blocks and "&amp;&amp;" lists that a script is in. A command is read unless a simple test of known words rules it
 * out. A loop's variable stands for all of its words, and a test of it holds if it holds for any.
 */
final class ShellConditions {
    // Only patterns this plain are evaluated, since none of them can be invalid or slow.
    private static final Pattern PLAIN = Pattern.compile("\\^?([\\w=.-]\\??){1,20}\\$?");

    private enum Outcome {
        HOLDS,
        FAILS,
        UNKNOWN
    }

    /** @param settled whether an earlier branch is known to have run */
    private record Block(boolean skipped, boolean settled) {}

    private final Deque<Block> blocks = new ArrayDeque<>();
    private Outcome last = Outcome.UNKNOWN;
    private String joiner = "";

    /** Takes the script's next command, and says whether it would run. */
    boolean admits(ShellCommand command) {
        List<String> words = command.texts();
        if (words.isEmpty()) {
            return true;
        }
        Outcome decisive = joiner.equals("&&") ? Outcome.FAILS : Outcome.HOLDS;
        boolean listed = joiner.length() == 2;
        boolean cut = listed && last == decisive;
        int first = 0;
        while (first < words.size() && keyword(words.get(first), cut)) {
            first++;
        }
        if (!cut && first < words.size()) {
            Outcome outcome = test(words.subList(first, words.size()));
            last = listed && last == Outcome.UNKNOWN && outcome != decisive ? Outcome.UNKNOWN : outcome;
        }
        joiner = command.joiner();
        return !cut && blocks.stream().noneMatch(Block::skipped);
    }

    private boolean keyword(String word, boolean cut) {
        switch (word) {
            case "if", "{" -> blocks.push(new Block(cut, cut));
            case "then", "else", "elif" -> {
                Block open = blocks.poll();
                Outcome test = word.equals("then") ? last : Outcome.UNKNOWN;
                if (open != null) {
                    blocks.push(
                            new Block(open.settled || test == Outcome.FAILS, open.settled || test == Outcome.HOLDS));
                }
            }
            case "fi", "}" -> {
                blocks.poll();
                last = Outcome.UNKNOWN;
            }
            case "do" -> {}
            default -> {
                return false;
            }
        }
        return true;
    }

    private static Outcome test(List<String> words) {
        if (matchesNothing(words)) {
            return Outcome.FAILS;
        }
        boolean bracketed =
                words.get(0).matches("\\[\\[?") && words.get(words.size() - 1).matches("]]?");
        List<String> test = words.subList(1, words.size() - (bracketed ? 1 : 0));
        // A pattern, a loop's variable and what the shell alone knows, such as $?, decide nothing.
        if (!(bracketed || words.get(0).equals("test"))
                || !test.stream().allMatch(word -> word.matches("[^*?\\[$\\n" + SourceText.UNKNOWN + "]*"))) {
            return Outcome.UNKNOWN;
        }
        return compare(test);
    }

    private static Outcome compare(List<String> test) {
        if (test.size() == 1 && !test.get(0).matches("[-!].*")) {
            return test.get(0).isEmpty() ? Outcome.FAILS : Outcome.HOLDS;
        }
        if (test.size() > 1 && test.size() < 5 && test.get(0).equals("!")) {
            return switch (compare(test.subList(1, test.size()))) {
                case HOLDS -> Outcome.FAILS;
                case FAILS -> Outcome.HOLDS;
                case UNKNOWN -> Outcome.UNKNOWN;
            };
        }
        if (test.size() == 2 && test.get(0).matches("-[nz]")) {
            return test.get(1).isEmpty() == test.get(0).equals("-z") ? Outcome.HOLDS : Outcome.FAILS;
        }
        if (test.size() == 3 && test.get(1).matches("[=!]?=")) {
            return test.get(0).equals(test.get(2)) == test.get(1).equals("!=") ? Outcome.FAILS : Outcome.HOLDS;
        }
        return Outcome.UNKNOWN;
    }

    private static boolean matchesNothing(List<String> test) {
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
