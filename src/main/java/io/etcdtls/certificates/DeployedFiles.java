package io.etcdtls.certificates;

import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.Host;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.PlannedApplication;
import java.io.IOException;
import java.io.UncheckedIOException;

/** An application's three files on one of its hosts, as they were when they were read. */
public record DeployedFiles(PlannedApplication application, String host, FileSnapshot files) {
    public static DeployedFiles read(PlannedApplication application, Host host) throws IOException {
        try {
            return new DeployedFiles(
                    application, host.alias(), new RemoteFiles(host::run).snapshot(application.files()));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    public PemFile authorities() {
        return pem(application.caFile());
    }

    public Pair pair() {
        return new Pair(pem(application.certificateFile()), pem(application.keyFile()));
    }

    private PemFile pem(String path) {
        HostFile file = files.get(path);
        return file.isFile() ? PemFile.onHost(path, file.content()) : PemFile.unreadable(path, file.problem());
    }
}
