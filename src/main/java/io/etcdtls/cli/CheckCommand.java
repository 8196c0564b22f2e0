package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FolderAudit;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.plan.Plan;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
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
        GoalOptions goal = new GoalOptions();
        goal.certs = directory;
        CertificateFolder folder = goal.folder().orElseThrow();
        if (!cluster.given()) {
            return AuditView.show(outputs, Optional.empty(), FolderAudit.of(folder, Instant.now()));
        }
        try (Session session = cluster.connect(List.of(folder))) {
            session.requireEveryHost();
            Plan plan = cluster.plan()
                    .orElseGet(
                            () -> goal.plan(Path.of("plan.yaml"), session.survey(), cluster.connection.given(), true));
            boolean secured = session.survey().nodes().stream()
                    .anyMatch(node -> Arrays.stream(Side.values())
                            .anyMatch(side -> session.survey().inUse(node, side)));
            Survey survey = session.consider(Optional.of(session.intent(
                    secured ? Intent.Kind.ROTATE : Intent.Kind.MIGRATE,
                    plan,
                    new Plan.Certificates(folder, false, false),
                    true)));
            return AuditView.show(
                    outputs,
                    Optional.empty(),
                    Audit.of(survey, Set.of())
                            .only(finding -> finding.id()
                                    .id()
                                    .matches(
                                            "cert-.*|peer-source-address|peer-trust-shared|cipher-suites|gateway-cn")));
        }
    }
}
