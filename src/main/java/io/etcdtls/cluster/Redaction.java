package io.etcdtls.cluster;

import java.util.List;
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

    private static String hide(List<Pattern> patterns, String text) {
        String hidden = text;
        for (Pattern pattern : patterns) {
            hidden = pattern.matcher(hidden).replaceAll("$1(hidden)");
        }
        return hidden;
    }
}
