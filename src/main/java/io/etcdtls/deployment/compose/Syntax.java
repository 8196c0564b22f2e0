package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.ArgumentsFiles;
import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compose's ways with text: variables, files of them, the words of a command, and relative paths. */
final class Syntax {
    private static final Pattern REFERENCE =
            Pattern.compile("\\$(?:(\\$)|([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)(:?[-?+])?)");
    private static final String QUOTED = "'([^']*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"";
    private static final Pattern ASSIGNMENT = Pattern.compile(
            "(?m)^[ \\t]*+(?:export[ \\t]++)?([\\w.-]++)[ \\t]*+(?:$|[=:][ \\t]*+(?:" + QUOTED + "|(.*+)))");

    private static final Pattern ESCAPE = Pattern.compile("\\\\([nt$\"\\\\])");
    private static final Map<String, String> ESCAPED = Map.of("n", "\n", "t", "\t", "$", "$$");

    private Syntax() {}

    /** @throws IllegalArgumentException where Compose would stop too */
    static String interpolate(String text, Function<String, Optional<String>> variables) {
        return interpolate(text, variables, 0);
    }

    private static String interpolate(String text, Function<String, Optional<String>> variables, int depth) {
        if (depth > Yaml.MAX_DEPTH) {
            throw new IllegalArgumentException("its variables nest past the limit of " + Yaml.MAX_DEPTH + " levels");
        }
        StringBuilder result = new StringBuilder();
        Matcher reference = REFERENCE.matcher(text);
        int position = 0;
        while (reference.find(position)) {
            result.append(text, position, reference.start());
            position = reference.end();
            if (reference.group(3) == null) {
                result.append(
                        reference.group(1) != null
                                ? "$"
                                : variables.apply(reference.group(2)).orElse(""));
            } else {
                int close = closingBrace(text, position);
                String operand = text.substring(position, close);
                String operator = Objects.requireNonNullElse(reference.group(4), "");
                if (operator.isEmpty() && !operand.isEmpty()) {
                    throw new IllegalArgumentException(
                            "${" + reference.group(3) + " goes on in a way that Compose does not know");
                }
                Optional<String> value =
                        variables.apply(reference.group(3)).filter(set -> !(operator.startsWith(":") && set.isEmpty()));
                if (operator.endsWith("?") && value.isEmpty()) {
                    throw new IllegalArgumentException(
                            "the variable " + reference.group(3) + " is required, and no file sets it");
                }
                result.append(
                        operator.endsWith("+") == value.isPresent()
                                ? interpolate(operand, variables, depth + 1)
                                : value.orElse(""));
                position = close + 1;
            }
            Expansion.requireBounded(result);
        }
        return result.append(text, position, text.length()).toString();
    }

    private static int closingBrace(String text, int from) {
        int open = 1;
        for (int i = from; i < text.length(); i++) {
            open += text.charAt(i) == '{' ? 1 : text.charAt(i) == '}' ? -1 : 0;
            if (open == 0) {
                return i;
            }
        }
        throw new IllegalArgumentException("a ${ is never closed");
    }

    /** Unlike docker run, Compose takes quotes and trailing comments off, and puts variables in. */
    static Map<String, SourceText> variables(String path, String content, Function<String, Optional<String>> outside) {
        String text = content.replaceFirst("^\uFEFF", "").replace("\r\n", "\n");
        Map<String, SourceText> found = new LinkedHashMap<>();
        Function<String, Optional<String>> known = name -> outside.apply(name)
                .or(() -> Optional.ofNullable(found.get(name)).map(SourceText::text));
        Matcher line = ASSIGNMENT.matcher(text);
        long number = 1;
        for (int counted = 0; line.find(); counted = line.start()) {
            number += text.substring(counted, line.start())
                    .chars()
                    .filter(c -> c == '\n')
                    .count();
            String where = path + ":" + number;
            String name = line.group(1);
            value(line, known).ifPresent(value -> found.put(name, new SourceText(value, where)));
        }
        return found;
    }

    private static Optional<String> value(MatchResult line, Function<String, Optional<String>> known) {
        if (line.group(2) != null) {
            return Optional.of(line.group(2));
        } else if (line.group(3) != null) {
            return Optional.of(interpolate(
                    Expansion.substitute(ESCAPE, line.group(3), escaped -> ESCAPED.getOrDefault(escaped, escaped)),
                    known));
        }
        return line.group(4) == null
                ? known.apply(line.group(1))
                : Optional.of(interpolate(line.group(4).replaceFirst(" #.*", "").strip(), known));
    }

    /** Splits a command as a shell would, and expands nothing. */
    static List<String> words(String command) {
        return ArgumentsFiles.split(command.replace("\\\n", " "));
    }

    /** Compose is run as root, so that is whose home a tilde means. */
    static String path(String folder, String path) {
        return HostFile.normalized(folder, path.replaceFirst("^~(?=/|$)", "/root"));
    }
}
