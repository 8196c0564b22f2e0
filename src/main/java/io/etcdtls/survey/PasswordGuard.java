package io.etcdtls.survey;

import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.Locale;

/** Any user of a host can start a process called etcd, or take a port while etcd restarts. Neither gets the password. */
final class PasswordGuard {
    private PasswordGuard() {}

    static void check(LiveMember member, Endpoint endpoint) throws IOException {
        if (member.runtime().process().isEmpty()) {
            throw new IOException(
                    member.runtime().withoutRoot().isPresent()
                            ? "the password was not sent, since only root can tell who listens"
                            : "etcd is not running");
        }
        EtcdProcess process = member.runtime().process().get();
        boolean namedByThePlan = !member.location().pidFile().isEmpty();
        if (process.ownNetwork() && endpoint.url().plain() && member.host().recordsInput()) {
            throw new IOException(
                    "the password was not sent, since it would reach the container in plaintext through sudo, which records its input (log_input); log in as root");
        }
        Script script = Script.resource(
                PasswordGuard.class,
                "trusted.sh",
                process.pid(),
                process.owner().split(":", -1)[0],
                namedByThePlan,
                process.unit(),
                member.deployment().command().isPresent() ? member.deployment().user() : "",
                String.format(Locale.ROOT, "%04X", endpoint.url().port()));
        Output output = member.host().run(script);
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
