package io.etcdtls.survey;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.Locale;

/** Any user of a host can start a process called etcd, or take a port while etcd restarts. Neither gets the password. */
final class PasswordGuard {
    private PasswordGuard() {}

    /** @param named whether the plan points at this process, by its pid file */
    static void check(Host host, Endpoint endpoint, EtcdProcess process, Deployment deployment, boolean named)
            throws IOException {
        if (process.ownNetwork() && endpoint.url().plain() && host.recordsInput()) {
            throw new IOException(
                    "the password was not sent, since it would reach the container in plaintext through sudo, which records its input (log_input); log in as root");
        }
        Output output = host.run(Script.resource(
                PasswordGuard.class,
                "trusted.sh",
                process.pid(),
                process.owner().split(":", -1)[0],
                named,
                process.unit(),
                deployment.command().isPresent() ? deployment.user() : "",
                String.format(Locale.ROOT, "%04X", endpoint.url().port())));
        output.checked();
        if (output.value("trusted").isEmpty()) {
            throw new IOException("the password was not sent, since "
                    + output.value("listener")
                            .map(uid -> "user " + uid + " listens on port "
                                    + endpoint.url().port())
                            .orElse("nothing shows that root set up process " + process.pid() + " of user "
                                    + process.owner()));
        }
    }
}
