package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the command line tells a plan to say. */
final class GoalOptions {
    enum Only {
        PEERS(Set.of(Side.PEER)),
        CLIENTS(Set.of(Side.CLIENT)),
        BOTH(Set.of(Side.values()));

        @SuppressWarnings("ImmutableEnumChecker")
        final Set<Side> sides;

        Only(Set<Side> sides) {
            this.sides = sides;
        }
    }

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            description = "Your certificates. Default: issue them into pki/ beside the plan.")
    @Nullable
    Path certs;

    @Mixin
    SignerOption signer = new SignerOption();

    @Mixin
    PassphraseOption passphrase = new PassphraseOption();

    @Option(
            names = "--plaintext",
            paramLabel = "MODE",
            description = "keep, loopback, close or open. Default: as it is found.")
    Goal.@Nullable Plaintext plaintext;

    @Option(
            names = "--canary",
            paramLabel = "TIME",
            description = "How long to watch each member for rejected clients. Default: 10s.")
    @Nullable
    Duration canary;

    @Option(names = "--only", paramLabel = "SIDE", description = "peers, clients or both, which is the default.")
    @Nullable
    Only only;

    @Option(names = "--no-client-certificates", description = "Encrypt the client port without demanding certificates.")
    boolean noClientCertificates;

    boolean given() {
        return choosesAnOutcome() || canary != null || signer.given().isPresent();
    }

    /** Without these options, a cluster that is on TLS already is taken as it is. */
    boolean choosesAnOutcome() {
        return certs != null || plaintext != null || only != null || noClientCertificates;
    }

    /** Whether the plan says all that these options do, as it will when a command is run again. */
    boolean agreesWith(Plan plan) {
        Goal goal = plan.goal();
        return (certs == null || plan.certificates().folder().isAt(certs))
                && (signer.given().isEmpty()
                        || signer.given()
                                .map(given -> given.from(Plan.folderOf(plan.file())))
                                .equals(plan.certificates().folder().signer()))
                && (plaintext == null || plaintext == goal.plaintext())
                && (canary == null || canary.equals(plan.canary()))
                && (only == null || goal.sides().equals(only.sides))
                && !(noClientCertificates && goal.clientCertificates());
    }

    Optional<CertificateFolder> folder() {
        return existing(certs);
    }

    static Optional<CertificateFolder> existing(@Nullable Path certs) {
        if (certs != null && !Files.isDirectory(certs)) {
            throw Failure.invalid(
                    certs.toString(),
                    "This certificate folder does not exist.",
                    "Name a folder that holds ca.pem and a pair for each member.");
        }
        return Optional.ofNullable(certs).map(CertificateFolder::at);
    }

    /** The plan that these certificates would get. It is never saved, and serves only to judge them. */
    static Plan trial(Path certs, Survey survey, Plan.Connection connection, boolean allowDowntime) {
        GoalOptions goal = new GoalOptions();
        goal.certs = certs;
        return goal.plan(Path.of("plan.yaml"), Optional.empty(), survey, connection, allowDowntime);
    }

    /** What it was not told comes from the saved plan, or else from the cluster, and never from a default that differs. */
    Plan plan(Path file, Optional<Plan> saved, Survey survey, Plan.Connection connection, boolean allowDowntime) {
        Plan base = saved.orElseGet(() -> new Plan(
                file,
                survey.membership().map(Membership::clusterId).orElse(""),
                survey.nodes().stream().map(Node::location).toList(),
                signer.certificates(folder(), PlanFile.usualFolder(file)),
                FoundGoal.forPlan(survey),
                Plan.DEFAULT_CANARY,
                Duration.ZERO,
                false,
                Plan.folderOf(file),
                "",
                Plan.DEFAULT_STATE_FOLDER,
                connection));
        Goal goal = base.goal();
        return base.changed(draft -> {
            draft.certificates = passphrase.unlock(certificates(passphrase.unlock(base.certificates())));
            draft.goal = new Goal(
                    only == null ? goal.sides() : only.sides,
                    plaintext == null ? goal.plaintext() : plaintext,
                    goal.clientCertificates() && !noClientCertificates,
                    goal.advertiseHttps(),
                    goal.sparePort());
            draft.canary = canary == null ? base.canary() : canary;
            draft.allowDowntime |= allowDowntime;
            draft.connection = connection.or(base.connection());
        });
    }

    private Plan.Certificates certificates(Plan.Certificates planned) {
        if (certs != null && !planned.folder().isAt(certs)) {
            return signer.certificates(folder(), certs);
        }
        return signer.given().isEmpty()
                ? planned
                : new Plan.Certificates(
                        planned.folder().signedBy(signer.given()),
                        planned.folder().paths().isEmpty(),
                        planned.onHosts());
    }
}
