package io.etcdtls.deployment;

import java.util.Set;
import java.util.regex.Pattern;

/** Takes settings out of a command as it is written, so that every other argument keeps its quotes and variables. */
public enum CommandText {
    /** A unit's line or a variable's value. A quote after a word may close one that opened earlier, as in "sh -c". */
    UNIT("(?:\\\\\"[^\"]*\\\\\"|\"[^\"]*\"|'[^']*'|[^\\s\"';]++)"),
    /** A command in a script, with the lines that continue it. */
    SCRIPT("(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"';&|()<>\\\\]++)++");

    private static final String SPACE = "(?:\\s|\\\\\\n)++";
    private static final String START = "(?:^|" + SPACE + ")";
    private static final String END = "(?=[\\s\"';)\\\\]|$)";

    private final String value;

    CommandText(String value) {
        this.value = value;
    }

    public String withoutFlags(String text, Set<String> keys) {
        String result = text;
        for (String key : keys) {
            // A plan tries every key on every variable, and compiling the pattern costs far more than this.
            if (!result.contains(key)) {
                continue;
            }
            String flag = "--?" + Pattern.quote(key);
            boolean onOff = key.matches(".*(client-cert-auth|auto-tls)");
            String rest = onOff ? "(?:=" + value + ")?" : "(?:=|" + SPACE + ")" + value;
            String quoted = onOff ? "(?:=[^\"']*)?\\1" : "(?:=[^\"']*\\1|\\1" + SPACE + value + ")";
            result = result.replaceAll(START + "(?:([\"'])" + flag + quoted + "|" + flag + rest + ")" + END, "");
        }
        return result;
    }

    /** Also takes out the engine's -e for each, which would beat any environment file. */
    public String withoutSettings(String text, Set<String> keys) {
        String result = withoutFlags(text, keys);
        for (String key : keys) {
            String name = Settings.variable(key);
            String assignment = "(?:(\\\\\"|[\"'])" + name + "(?:=[^\"']*?)?\\1|" + name + "(?:=" + value + "|=)?)";
            result = result.replaceAll(START + "(?:-e|--env)(?:=|" + SPACE + ")?" + assignment + END, "");
        }
        return result;
    }
}
