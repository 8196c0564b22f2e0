package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Version;
import io.etcdtls.command.Migrate;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.planner.Schedule;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.PlanView;
import io.etcdtls.report.PortsView;
import io.etcdtls.survey.Handshakes;
import io.etcdtls.survey.OfflineSurvey;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        header = "Check a cluster, or copies of its files, and change nothing.",
        description =
                "Every check runs, and each finding gives the cause, the place and the remedy. It exits 3 if any is an error.",
        footer = {
            "  etcdtls audit --host m1 --certs pki",
            "  etcdtls audit -f plan.yaml -o json",
            "  etcdtls audit --root copies/m1 --root copies/m2 --etcd-version 3.5"
        })
final class AuditCommand extends BaseCommand {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            description = "Audit a plan's cluster and certificates.")
    @Nullable
    Path file;

    @Option(
            names = "--root",
            paramLabel = "DIR",
            arity = "1..*",
            description = "A copy of one host's files. No network is used.")
    List<Path> roots = new ArrayList<>();

    @Option(names = "--etcd-version", paramLabel = "VERSION", description = "The etcd release in those copies.")
    @Nullable
    String version;

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            description = "With --host: judge these certificates against the cluster.")
    @Nullable
    Path certs;

    @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page.")
    @Nullable
    Path reportFile;

    @Mixin
    HostOptions hosts;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    @Override
    Optional<Path> reportFile() {
        return Optional.ofNullable(reportFile);
    }

    @Override
    void checkUsage() {
        if (Stream.of(hosts.given(), file != null, !roots.isEmpty())
                                .filter(given -> given)
                                .count()
                        != 1
                || (certs != null && !hosts.given())
                || (version != null && roots.isEmpty())) {
            throw Failure.invalid(
                    "audit",
                    "It takes one of: --host or --local (with --certs, if you like), -f, or --root (with --etcd-version).",
                    "See etcdtls audit --help.");
        }
    }

    @Override
    Exit run(Outputs outputs) {
        Set<String> lowered = checks.waivers().lowered();
        Review review = roots.isEmpty() ? live(outputs) : new Review(offline(lowered), Handshakes.NONE);
        Judgement judged = review.judged();
        PortsView ports = new PortsView(judged.survey(), review.handshakes());
        page.audited(judged.outlook(), judged.audit(), ports, lowered);
        AuditView.show(outputs, ports, judged.audit());
        return verdict(judged.audit());
    }

    private record Review(Judgement judged, Handshakes handshakes) {}

    private Judgement offline(Set<String> lowered) {
        Survey survey = OfflineSurvey.of(roots, Optional.ofNullable(version).map(AuditCommand::parseVersion));
        return new Judgement(Outlook.of(survey), Audit.of(survey, lowered), Schedule.EMPTY, Impact.NONE);
    }

    private static Version parseVersion(String text) {
        Optional<Version> version = Version.find(text);
        if (version.isEmpty() || !text.matches("v?\\d.*")) {
            throw Failure.invalid(
                    "--etcd-version", "\"" + text + "\" is not a version.", "Give one such as 3.5 or 3.4.23.");
        }
        return version.get();
    }

    private Review live(Outputs outputs) {
        connection.rootOptional = true;
        Optional<Plan> saved = Optional.ofNullable(file).map(PlanReader::read);
        saved.ifPresent(plan -> {
            PlanView.name(outputs.text(), plan);
            page.named(plan);
        });
        try (LiveCluster cluster = hosts.open(
                saved, connection, GoalOptions.existing(certs).stream().toList())) {
            // The handshakes run beside the survey, so that they add no round trip to it.
            CompletableFuture<Handshakes> handshakes = Parallel.start(() -> Handshakes.with(cluster.members()));
            Preflight preflight = preflight(cluster, checks.waivers(), outputs);
            Optional<Plan> plan = certs == null
                    ? saved
                    : Optional.of(GoalOptions.trial(certs, cluster.survey(), connection.given(), false));
            Judgement judged = plan.isPresent() ? Migrate.judge(preflight, plan.get(), true) : preflight.present();
            return new Review(judged, Parallel.await(handshakes));
        }
    }
}
