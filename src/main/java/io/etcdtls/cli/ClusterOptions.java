package io.etcdtls.cli;

import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A cluster, named by a plan or by a host. */
final class ClusterOptions {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            description = "The cluster's plan.")
    @Nullable
    Path file;

    @Mixin
    HostOptions hosts;

    @Mixin
    ConnectionOptions connection;

    boolean given() {
        return file != null || hosts.given();
    }

    Optional<Plan> plan() {
        return Optional.ofNullable(file).map(PlanReader::read);
    }

    LiveCluster connect(List<CertificateFolder> folders) {
        hosts.requireEither(file != null);
        return hosts.open(plan(), connection, folders);
    }
}
