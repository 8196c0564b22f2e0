package io.etcdtls.deployment;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a shell remembers from one command to the next. */
final class ShellVariables {
    static final Pattern ASSIGNMENT = Pattern.compile("([A-Za-z_]\\w*)(\\+?)=(.*)", Pattern.DOTALL);
    // The shell, or whatever starts it, sets these.
    private static final Set<String> SET_ELSEWHERE = Set.of("HOSTNAME", "HOME", "USER", "UID", "EUID", "PWD", "RANDOM");

    final Map<String, SourceText> values;
    final Set<String> exported;
    final Map<String, List<SourceText>> arrays = new HashMap<>();
    /** $0, and then the arguments of the script or of the function that is running. */
    List<SourceText> parameters;

    ShellVariables(List<SourceText> parameters, Map<String, SourceText> environment) {
        this.parameters = parameters;
        this.values = new HashMap<>(environment);
        this.exported = new HashSet<>(environment.keySet());
    }

    List<SourceText> arguments() {
        return parameters.stream().skip(1).toList();
    }

    String value(String name) {
        if (name.matches("[@*]")) {
            return SourceText.join(arguments());
        }
        SourceText value = name.matches("\\d")
                ? parameters.stream().skip(Integer.parseInt(name)).findFirst().orElse(null)
                : values.get(name);
        return value != null ? value.text() : SET_ELSEWHERE.contains(name) ? SourceText.UNKNOWN : "";
    }

    /** What a program that is started now would get. */
    Map<String, SourceText> environment() {
        Map<String, SourceText> environment = new HashMap<>(values);
        environment.keySet().retainAll(exported);
        return environment;
    }

    /** Does nothing for a word that is no assignment. */
    void assign(SourceText word, boolean export) {
        Optional<String> name = assignIn(values, word);
        if (export) {
            name.ifPresent(exported::add);
        }
    }

    /** Makes an assignment in another set of variables, and gives the name that it sets. */
    Optional<String> assignIn(Map<String, SourceText> variables, SourceText word) {
        Matcher assignment = ASSIGNMENT.matcher(word.text());
        if (!assignment.matches()) {
            return Optional.empty();
        }
        String value = (assignment.group(2).isEmpty() ? "" : value(assignment.group(1))) + assignment.group(3);
        Expansion.requireBounded(value);
        variables.put(assignment.group(1), word.with(value));
        return Optional.of(assignment.group(1));
    }
}
