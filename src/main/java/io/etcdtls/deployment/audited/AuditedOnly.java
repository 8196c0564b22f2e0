package io.etcdtls.deployment.audited;

import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.Optional;
import java.util.function.Function;

/**
 * A member whose files are read and judged, and that etcdtls does not restart.
 *
 * @param file the file that defines it
 * @param reader reads it again from other files
 */
record AuditedOnly(
        String label,
        String file,
        String user,
        StartedBy startedBy,
        Configuration configuration,
        Refusal refusal,
        Function<HostFiles, Deployment> reader)
        implements Deployment {
    /** @param owned whether another program writes the certificates too, so that not even those may be replaced */
    record Refusal(String reason, String remedy, boolean owned) {}

    /** Empty where the command does not lead to etcd, or is beyond reading. */
    static Optional<StartCommand> follow(CommandTracer tracer, StartCommand command) {
        try {
            return tracer.follow(command);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Why a plan has to name the command that restarts a member, and what it should say. */
    static Refusal needsRestartCommand(String starter, String command) {
        return new Refusal(
                starter + " starts it, and the plan does not say how to restart it",
                "Give this member \"restart-command: " + command
                        + "\" in the plan. Unless etcd reads a config file, also move its URL and TLS"
                        + " settings into a file of ETCD_ variables that is exported to it, and name that as environment-file.",
                false);
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(file);
    }

    @Override
    public Deployment reread(HostFiles files, Optional<StartCommand> running) {
        return reader.apply(files);
    }

    @Override
    public void requireNoOwner() throws NotInControl {
        if (refusal.owned) {
            requireControl();
        }
    }

    @Override
    public void requireControl() throws NotInControl {
        throw new NotInControl(refusal.reason, refusal.remedy);
    }
}
