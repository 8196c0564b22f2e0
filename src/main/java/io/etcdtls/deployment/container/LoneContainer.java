package io.etcdtls.deployment.container;

import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Script;
import java.util.Optional;

/** A container that no file is known to make. It is audited from its process, and never changed. */
record LoneContainer(String engine, String name, Configuration configuration) implements Deployment {

    @Override
    public String label() {
        return engine + " container " + name;
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(label());
    }

    @Override
    public Deployment reread(HostFiles files, Optional<StartCommand> running) {
        return this;
    }

    @Override
    public void requireControl() throws NotInControl {
        throw new NotInControl("no unit, quadlet or compose file was found that makes the " + label()
                + ", and a container keeps the settings that it was made with");
    }

    @Override
    public String remedy(String flags, String folder) {
        return "Put its \"" + engine
                + " run\" into a systemd unit, with the data directory on a volume, and start it from there (see docs/containers.md)."
                + " If a unit makes it already, name that with --unit.";
    }

    @Override
    public Optional<Script> log(Optional<String> since) {
        return Optional.of(ContainerInUnit.engineLog(engine, name, since));
    }
}
