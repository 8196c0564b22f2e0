package io.etcdtls.deployment.pod;

import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Optional;

/** A member that the kubelet runs from a manifest. It is audited, and not changed. */
record StaticPod(String manifest, List<HealthProbe> probes, Configuration configuration) implements Deployment {
    static final String LABEL = "static pod";

    /** It is found by its manifest, so a plan says nothing. */
    @Override
    public StartedBy startedBy() {
        return StartedBy.UNKNOWN;
    }

    @Override
    public String label() {
        return LABEL;
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(manifest);
    }

    @Override
    public Deployment reread(HostFiles files, Optional<StartCommand> running) {
        return PodManifest.read(files, manifest);
    }

    @Override
    public String user() {
        return "root";
    }

    @Override
    public void requireControl() throws NotInControl {
        throw configuration.container().orElse(Container.of(LABEL, "")).refusal();
    }
}
