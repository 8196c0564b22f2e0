package io.etcdtls.deployment.container;

import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.Optional;

/**
 * A member in a container or sandbox. The unit restarts it and keeps its log, but our drop-in would not reach inside,
 * and the process may belong to the container's runtime.
 */
record ContainerInUnit(Deployment service) implements Deployment {
    @Override
    public void requireControl() throws NotInControl {
        throw configuration().container().orElseThrow().refusal();
    }

    @Override
    public Configuration configuration() {
        return service.configuration();
    }

    @Override
    public StartedBy startedBy() {
        return service.startedBy();
    }

    @Override
    public Optional<String> definition() {
        return service.definition();
    }

    @Override
    public Optional<String> binary() {
        return service.binary();
    }

    @Override
    public String user() {
        return service.user();
    }

    @Override
    public Script activate(Activation activation) {
        return service.activate(activation);
    }

    @Override
    public boolean startFailed(RemoteFiles.Shell host) throws IOException {
        return service.startFailed(host);
    }

    @Override
    public Optional<Script> log(Optional<String> since) {
        return service.log(since);
    }

    @Override
    public String hostPath(String path) {
        return service.hostPath(path);
    }

    @Override
    public boolean copiedAtStart(String path) {
        return service.copiedAtStart(path);
    }

    @Override
    public Optional<SourceText> divertsLog(String output) {
        return service.divertsLog(output);
    }

    @Override
    public Script dependents() {
        return service.dependents();
    }
}
