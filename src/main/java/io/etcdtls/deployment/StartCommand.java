package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import java.util.Collections;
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
