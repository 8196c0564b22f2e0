package io.etcdtls.deployment;

import io.etcdtls.host.Output;
import java.util.List;

/**
 * A running service that is tied to etcd's.
 *
 * @param bound whether it is stopped whenever etcd is down, which no way of restarting etcd can rule out
 */
public record Dependent(String name, boolean bound) {
    /** Reads the output of a round trip that ran {@link Deployment#dependents}. */
    public static List<Dependent> parse(Output output) {
        return output.rows("dependent").stream()
                .map(row -> new Dependent(row.get(0), row.contains("bound")))
                .toList();
    }
}
