package io.etcdtls.deployment;

import io.etcdtls.host.HostFiles;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The arguments and variables that reach etcd. The first argument is the program. */
public record Invocation(List<Located> arguments, Map<String, Located> variables) {
    private static final Pattern PROGRAM = Pattern.compile("etcd([-_.]?v?\\d[\\w.-]*|-server|\\.bin)?");
    private static final Set<String> NOT_A_MEMBER = Set.of("grpc-proxy", "gateway", "--version", "-version", "--help");

    public Invocation {
        arguments = List.copyOf(arguments);
        variables = Collections.unmodifiableMap(new TreeMap<>(variables));
    }

    public boolean isEtcd() {
        return !arguments.isEmpty()
                && PROGRAM.matcher(HostFiles.name(arguments.get(0).text())).matches()
                && (arguments.size() == 1
                        || !NOT_A_MEMBER.contains(arguments.get(1).text()));
    }

    /** Variables may hold secrets. */
    @Override
    public String toString() {
        return "invocation";
    }
}
