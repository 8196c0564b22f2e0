package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FolderAudit;
import io.etcdtls.command.FolderCheck;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        header = "Judge a certificate folder as etcd would.",
        description =
                "Alone, it checks keys, usages, chains, dates and algorithms. With a plan or a host it also checks the names against the live cluster.",
        footer = {"  etcdtls certs check pki", "  etcdtls certs check pki -f plan.yaml"})
final class CheckCommand extends BaseCommand {
    @Parameters(paramLabel = "DIR", description = "The folder.")
    Path directory = Path.of("");

    @Mixin
    ClusterOptions cluster;

    @Override
    Exit run(Outputs outputs) {
        CertificateFolder folder = GoalOptions.existing(directory).orElseThrow();
        Audit audit = cluster.given() ? againstCluster(folder, outputs) : FolderAudit.of(folder, Instant.now());
        AuditView.show(outputs, audit);
        return verdict(audit);
    }

    private Audit againstCluster(CertificateFolder folder, Outputs outputs) {
        try (LiveCluster live = cluster.connect(List.of(folder))) {
            live.requireEveryHost();
            Plan plan = cluster.plan()
                    .orElseGet(() -> GoalOptions.trial(directory, live.survey(), cluster.connection.given(), true));
            return FolderCheck.of(preflight(live, new Waivers(Set.of(), true), outputs), plan, folder);
        }
    }
}
