package io.etcdtls.cluster;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Hides passwords and tokens in text. They are known by their form, so a secret under a harmless name is missed. */
public final class Redaction {
    private static final String NAME =
            "(?:passw|passphrase|[_-]pass\\b|[_-]pwd\\b|secret|token|(?:api|access)[_-]?key)[\\w-]{0,60}";
    // Colours travel as private characters, which are no part of a value.
    private static final String WORD = "[^\\s\\p{Co}]";
    private static final String SHOWN = "(?!\\(hidden\\))";
    private static final String VALUE = SHOWN + "(?:\"[^\"\\n]*\"|'[^'\\n]*'|" + WORD + "+)";
    private static final String SAME_URL = "(?:(?!://)\\S){0,500}";

    // Each pattern's first group stays, and the rest of its match is hidden.
    private static final List<Pattern> CERTAIN = compile(
            // People leave "/" and "@" unescaped in a password. Digits before a slash are a port.
            "((?<!ssh)://)(?:[^\\s/:@\\[]*:(?!\\d+[/,\"'])" + SAME_URL + "|[^\\s/]+)(?=@)",
            // Go takes a proxy without a scheme.
            "(proxy[\"']?(?: *= *|: +)[\"']?)(?![\\w\"']+://)" + SAME_URL + "(?=@)",
            "(" + NAME + "=)" + VALUE);

    private static final List<Pattern> LIKELY = compile(
            "(\"[\\w-]{0,60}" + NAME + "=)[^\"\\n]+",
            "('[\\w-]{0,60}" + NAME + "=)[^'\\n]+",
            "^([ \\t#]*(?:export |- )?\\w{0,60}" + NAME + " *= *).+",
            // YAML: a value with the indented lines that continue it, and a pod's variable.
            "^(([ \\t]*)[\\w-]{0,60}" + NAME + ": +).*(?:\\R\\2[ \\t].*)*+",
            "(name: .{0,60}" + NAME + "[\"']?,?\\s+value: +).+",
            "(" + NAME + "[\"']?: *)" + VALUE,
            "(--[\\w-]{0,60}" + NAME + "[\"']?,?(?:[ \\t]*\\\\\\R[ \\t]*|\\R[ \\t]*- +|[ \\t]+))(?!--)" + VALUE,
            // etcdctl and curl take NAME:PASSWORD, and docker takes UID:GID.
            "((?:(?:--user|--username| -u)[= ]|ETCDCTL_USER(?:NAME)?=)[\"']?[a-z][\\w.-]*:)" + VALUE,
            "(value: +[\"']?)(?!\\w+://)[^\\s:]+:\\S+(?=@)",
            "(authorization: *\\w+ +)[^\\s\"']+");

    private static final List<Pattern> KEYS_AND_TOKENS = compile(
            "(?s)()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|\\z)",
            "(\\bbearer +)[^\\s\"']+",
            // Vault's tokens, a JWT, and any long run of letters and digits, such as a line of a key.
            "()\\b(?:hv[sbr]\\.|eyJ)[\\w.-]++",
            "()(?<![a-z0-9+/])[a-z0-9+/]{60,}+=*",
            "()(?<![a-z0-9])(?=[a-z]*+\\d)[a-z0-9]{20,}+");
    private static final Pattern PUBLIC_VARIABLE =
            Pattern.compile("PATH|HOME|(OLD)?PWD|SHELL|USER|LOGNAME|LANG|TERM|_|LC_.*|.*_(ADDR|DIR|FILE|HOME)");
    // A shorter value would match ordinary words.
    private static final int SHORTEST_SECRET = 8;

    private Redaction() {}

    private static List<Pattern> compile(String... patterns) {
        return List.of(patterns).stream()
                .map(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.MULTILINE))
                .toList();
    }

    /** For all that is shown or journalled: only the forms that our own sentences never take. */
    public static String ofMessage(String text) {
        return text.indexOf('@') < 0 && text.indexOf('=') < 0 ? text : hide(CERTAIN, text);
    }

    /** For a host's file, log or error, before it is cut short: there, hiding too much does no harm. */
    public static String ofHostText(String text) {
        return ofMessage(hide(LIKELY, text));
    }

    /**
     * For what a sign command says. It handles keys and takes its tokens from the environment, so a variable's value is
     * hidden under any name, unless the variable is known to be harmless.
     */
    public static String ofSignerText(String text, Map<String, String> environment) {
        List<String> values = environment.entrySet().stream()
                .filter(variable -> !PUBLIC_VARIABLE.matcher(variable.getKey()).matches())
                .map(variable -> variable.getValue().strip())
                .filter(value -> value.length() >= SHORTEST_SECRET)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
        String hidden = text;
        for (String value : values) {
            hidden = hidden.replace(value, "(hidden)");
        }
        return ofHostText(hide(KEYS_AND_TOKENS, hidden));
    }

    private static String hide(List<Pattern> patterns, String text) {
        String hidden = text;
        for (Pattern pattern : patterns) {
            hidden = pattern.matcher(hidden).replaceAll("$1(hidden)");
        }
        return hidden;
    }
}
