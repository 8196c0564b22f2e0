package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Link;
import io.etcdtls.host.Parallel;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.RescuePlanner;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.Runs;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rescue",
        header = "Bring back a cluster that a change to TLS, or an expired certificate, has broken.",
        description =
                "It names the cause, shows its repair, and installs sound certificates and listeners that match the registered URLs. Without quorum it copies each data folder aside first. It never forces a new cluster.",
        footer = {"  etcdtls rescue --host m1 --host m2 --host m3 --certs pki", "  etcdtls rescue --host m1 --dry-run"})
final class RescueCommand extends BaseCommand {
    // The first round may only make the member list readable, and the second may find members that disagree on it.
    private static final int MAX_ROUNDS = 3;
    private static final Set<FindingId> BLOCKING = Set.of(
            FindingId.CERT_SAN,
            FindingId.CERT_USAGE,
            FindingId.CERT_CHAIN,
            FindingId.CERT_VALIDITY,
            FindingId.CERT_ALGORITHM,
            FindingId.CERT_KEY,
            FindingId.CERT_MISSING,
            FindingId.CERT_ALLOWED_NAME,
            FindingId.CIPHER_SUITES,
            FindingId.PEER_SOURCE_ADDRESS,
            FindingId.PROXY_ENVIRONMENT,
            FindingId.CONFIG_CONFLICT,
            FindingId.CONFIG_MALFORMED,
            FindingId.CONFIG_UNSAFE,
            FindingId.MEMBER_DUPLICATE,
            FindingId.MEMBER_FOREIGN,
            FindingId.DISK_SPACE,
            FindingId.HOST_TOOLS,
            FindingId.HOST_UNREACHABLE,
            FindingId.AUTO_TLS,
            FindingId.ETCD_RIGHTS);

    @Option(names = "--certs", paramLabel = "DIR", description = "Sound certificates. Default: issue them into ./pki.")
    @Nullable
    Path certs;

    @Option(names = "--dry-run", description = "Show the diagnosis and the repair, and change nothing.")
    boolean dryRun;

    @Option(
            names = "--work-folder",
            paramLabel = "DIR",
            description = "Where the journal and any snapshot go. Default: a new folder under ~/.local/state/etcdtls.")
    @Nullable
    Path workFolder;

    @Mixin
    HostOptions hosts;

    @Mixin
    RunOptions consent;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    @Override
    boolean emitsEvents() {
        return true;
    }

    @Override
    Exit run(Outputs outputs) {
        Conduct conduct = consent.conduct(outputs, dryRun);
        GoalOptions goal = new GoalOptions();
        goal.certs = certs;
        goal.canary = Duration.ZERO;
        CertificateFolder folder = goal.folder().orElse(CertificateFolder.at(Path.of("pki")));
        Path work = workFolder != null
                ? workFolder
                : Path.of(System.getProperty("user.home"), ".local/state/etcdtls", "rescue-" + Runs.newId());
        for (int round = 1; ; round++) {
            try {
                Optional<Exit> exit = round(round, goal, folder, work, conduct, outputs);
                if (exit.isPresent()) {
                    return round > 1 && exit.get() == Exit.REFUSED ? Exit.NEEDS_OPERATOR : exit.get();
                }
            } catch (Failure failure) {
                if (round == 1) {
                    throw failure;
                }
                outputs.failure(failure, "The rescue stopped part-way. Put that right, and run it again.");
                return Exit.NEEDS_OPERATOR;
            }
            // Restarted members open their ports, and hosts let go of the lock, a moment later.
            Parallel.sleep(Duration.ofSeconds(3));
        }
    }

    /** Empty when another round has to follow. */
    private Optional<Exit> round(
            int round, GoalOptions goal, CertificateFolder folder, Path work, Conduct conduct, Outputs outputs) {
        Supplier<Session> connect = () ->
                new Session(connection.connect(Plan.Connection.DEFAULT, List.of(folder), hosts.locations(), true));
        Session first = connect.get();
        first.requireEveryHost();
        Plan found = goal.plan(work.resolve("rescue"), first.survey(), connection.given(), true);
        Plan plan = found.with(new Plan.Certificates(folder, certs == null, false));
        Iterator<Session> sessions =
                Stream.concat(Stream.of(first), Stream.generate(connect)).iterator();
        try (Operation operation = Operation.open(plan, sessions::next, "rescue", outputs, conduct, checks)) {
            Survey now = operation.session.consider(Optional.empty());
            Audit diagnosis =
                    operation.audit(now).only(finding -> finding.error() && finding.id() != FindingId.MEMBER_LEARNER);
            if (round == 1) {
                AuditView.cluster(outputs.text(), now);
                AuditView.findings(outputs.text(), diagnosis);
            }
            boolean whole = now.nodes().stream().allMatch(node -> node.health().serving())
                    && now.links().stream().allMatch(Link::works);
            if (whole
                    && diagnosis
                            .only(finding -> finding.id() == FindingId.CERT_VALIDITY)
                            .findings()
                            .isEmpty()) {
                outputs.text()
                        .line(
                                round == 1
                                        ? "Every member serves and every link works, so there is nothing to rescue."
                                        : rescued(folder));
                return Optional.of(Exit.DONE);
            }
            if (round > MAX_ROUNDS) {
                AuditView.findings(outputs.err(), diagnosis);
                outputs.err().line("Certificates and listeners are repaired, and the cluster is still not whole.");
                return Optional.of(Exit.NEEDS_OPERATOR);
            }
            return repair(operation, plan, conduct, outputs);
        }
    }

    private Optional<Exit> repair(Operation operation, Plan plan, Conduct conduct, Outputs outputs) {
        Session session = operation.session;
        Function<CertificateFolder, Survey> consider = folder -> {
            if (certs == null) {
                session.issue(folder, Optional.empty());
            }
            return session.consider(Optional.of(
                    session.intent(Intent.Kind.RESCUE, plan, new Plan.Certificates(folder, false, false), true)));
        };
        CertificateFolder folder = plan.certificates().folder();
        Survey survey = dryRun && certs == null
                ? Scratch.with(folder.folder(), copy -> consider.apply(CertificateFolder.at(copy)))
                : consider.apply(folder);
        Audit blocking = operation.audit(survey).only(finding -> finding.error() && BLOCKING.contains(finding.id()));
        if (blocking.failed()) {
            outputs.err().line("\nThe repair would not work:");
            return Optional.of(AuditView.refuse(outputs, blocking));
        }
        Schedule schedule = RescuePlanner.plan(survey);
        outputs.text()
                .paragraph(
                        "",
                        RescuePlanner.hasQuorum(survey)
                                ? "\nQuorum stands, so members are repaired one at a time."
                                : survey.membership().isPresent()
                                        ? "\nQuorum is lost, so every member is repaired at once."
                                        : "\nQuorum is lost and no peer port can be read. Every member gets sound certificates first; listeners are matched to the member list after that.");
        if (!dryRun) {
            createFolder(plan.snapshotFolder());
        }
        if (!dryRun && conduct instanceof Conduct.Unattended) {
            StepsView.list(outputs.text(), schedule, true);
        }
        Exit exit = operation.start(survey, blocking, schedule).exit();
        if (dryRun || exit != Exit.DONE) {
            return Optional.of(exit);
        }
        if (survey.membership().isEmpty()) {
            return Optional.empty();
        }
        outputs.text().line(rescued(folder));
        return Optional.of(Exit.DONE);
    }

    private static void createFolder(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw Failure.invalid(
                    folder.toString(),
                    "This folder cannot be made: " + Failure.reason(e) + ".",
                    "Name another with --work-folder.");
        }
    }

    private String rescued(CertificateFolder folder) {
        return "\nThe cluster is whole again: every member serves and every link works.\nAny data folders that were copied aside are on the hosts, under "
                + Plan.DEFAULT_STATE_FOLDER + ".\nNext: etcdtls plan --host " + hosts.hosts.get(0) + " --certs "
                + folder.folder() + " --out plan.yaml";
    }
}
