package io.etcdtls.deployment.unknown;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.StartedBy;
import java.util.Optional;

/** A member whose process may be known, while what starts it is not. */
public record UnknownDeployment(StartedBy startedBy) implements Deployment {
    private static final Configuration NOTHING = new CommandTracer(HostFile::absent).configuration(Optional.empty());

    @Override
    public Configuration configuration() {
        return NOTHING;
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(startedBy.unit()).filter(unit -> !unit.isEmpty());
    }

    @Override
    public void requireControl() throws NotInControl {
        throw new NotInControl("no systemd unit starts this etcd");
    }

    @Override
    public String remedy(String flags, String folder) {
        return "Give this member a restart-command and an environment-file in the plan.";
    }
}
