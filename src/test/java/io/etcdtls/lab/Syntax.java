package io.etcdtls.lab;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The ways to spell etcd's settings, given by flag name. */
final class Syntax {
    private static final Pattern TLS_KEY =
            Pattern.compile("(peer-)?(cert-file|key-file|trusted-ca-file|client-cert-auth|auto-tls)");

    private Syntax() {}

    static String environmentFile(Map<String, String> settings) {
        return "# [member]\n" + join(settings, "", (flag, value) -> variable(flag) + "=\"" + value + "\"\n")
                + "#ETCD_CERT_FILE=\"\"\n";
    }

    static String dropIn(Map<String, String> settings) {
        return "[Service]\n"
                + join(settings, "", (flag, value) -> "Environment=\"" + variable(flag) + "=" + value + "\"\n");
    }

    /** A line for each setting, from a format that takes the variable and its value. */
    static String variables(Map<String, String> settings, String format) {
        return join(settings, "", (flag, value) -> format.formatted(variable(flag), value));
    }

    static String flags(Map<String, String> settings, String separator) {
        // Go takes a boolean flag's value only after an equals sign.
        return join(
                settings, separator, (flag, value) -> "--" + flag + (value.matches("true|false|") ? "=" : " ") + value);
    }

    static String yaml(Map<String, String> settings) {
        StringBuilder text = new StringBuilder();
        Map<String, String> sections = new LinkedHashMap<>();
        settings.forEach((flag, value) -> {
            String scalar = value.matches("true|false|\\d+") ? value : "'" + value + "'";
            Matcher tls = TLS_KEY.matcher(flag);
            if (tls.matches()) {
                String section = tls.group(1) == null ? "client-transport-security" : "peer-transport-security";
                sections.merge(section, "  " + tls.group(2) + ": " + scalar + "\n", String::concat);
            } else {
                text.append(flag).append(": ").append(scalar).append('\n');
            }
        });
        return text + join(sections, "", (section, keys) -> section + ":\n" + keys);
    }

    private static String variable(String flag) {
        return "ETCD_" + flag.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    private static String join(Map<String, String> settings, String separator, BinaryOperator<String> spelling) {
        return settings.entrySet().stream()
                .map(setting -> spelling.apply(setting.getKey(), setting.getValue()))
                .collect(Collectors.joining(separator));
    }
}
