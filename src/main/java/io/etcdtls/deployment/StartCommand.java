package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The arguments and variables that reach etcd, or a wrapper on the way to it. The first argument is the program. */
public record StartCommand(List<SourceText> arguments, Map<String, SourceText> variables) {
    private static final Pattern PROGRAM = Pattern.compile("etcd([-_.]?v?\\d[\\w.-]*|-server|\\.bin)?");
    private static final Set<String> NOT_A_MEMBER = Set.of("grpc-proxy", "gateway", "--version", "-version", "--help");

    public StartCommand {
        arguments = List.copyOf(arguments);
        variables = Collections.unmodifiableMap(new TreeMap<>(variables));
    }

    /** The long flags of a Go program, by name. One with no "=" takes the next word, and the last of a name counts. */
    public static Map<String, String> flags(List<String> words) {
        Map<String, String> flags = new HashMap<>();
        for (int i = 1; i < words.size(); i++) {
            if (words.get(i).startsWith("--")) {
                String[] parts = words.get(i).substring(2).split("=", 2);
                flags.put(parts[0], parts.length == 2 ? parts[1] : i + 1 < words.size() ? words.get(i + 1) : "");
            }
        }
        return flags;
    }

    /** The variables that words of the form NAME=VALUE set. Other words are left out. */
    public static Map<String, SourceText> assignments(List<SourceText> words) {
        Map<String, SourceText> variables = new HashMap<>();
        for (SourceText word : words) {
            String[] parts = word.text().split("=", 2);
            if (parts.length == 2) {
                variables.put(parts[0], word.with(parts[1]));
            }
        }
        return variables;
    }

    public boolean isEtcd() {
        return !arguments.isEmpty()
                && PROGRAM.matcher(HostFile.name(arguments.get(0).text())).matches()
                && (arguments.size() == 1
                        || !NOT_A_MEMBER.contains(arguments.get(1).text()));
    }

    /** Variables may hold secrets. */
    @Override
    public String toString() {
        return "start command";
    }
}
