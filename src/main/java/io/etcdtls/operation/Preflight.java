package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.plan.Plan;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Judges a cluster with the certificates that are meant for it. It changes nothing on the hosts. */
public record Preflight(ConnectedCluster cluster, Rules rules, Waivers waivers, Reporter reporter) {
    public Preflight(ConnectedCluster cluster, Waivers waivers, Reporter reporter) {
        this(cluster, Rules.STANDARD, waivers, reporter);
    }

    public Audit audit(Survey survey) {
        return rules.audit(survey, waivers.lowered());
    }

    /** The survey with the plan's intent. Certificates are issued only once all else is sound, and a dry run keeps none. */
    public Survey migration(Plan plan, boolean dryRun) {
        Plan.Certificates certificates = plan.certificates();
        Survey survey = consider(Intent.Kind.MIGRATE, plan, certificates);
        if (certificates.issue()) {
            FolderOwner.require(certificates.folder(), survey);
        }
        if (!certificates.issue()
                || survey.readable().stream().noneMatch(node -> lacksCertificates(survey, node))
                || audit(survey).failed()) {
            return survey;
        }
        return consider(
                Intent.Kind.MIGRATE, plan, new Plan.Certificates(issue(certificates.folder(), dryRun), true, false));
    }

    private static boolean lacksCertificates(Survey survey, Node node) {
        Intent intent = survey.intent().orElseThrow();
        return !intent.supplied().containsKey(node.name())
                && Arrays.stream(Side.values())
                        .filter(intent.goal()::secures)
                        .anyMatch(side -> survey.credentials(node, side).pair().isEmpty()
                                // A client port that asks for no certificate needs no CA.
                                || (survey.credentials(node, side).trust().isEmpty()
                                        && (side == Side.PEER || intent.goal().clientCertificates())));
    }

    /** Everything that can be said of a folder's certificates, were they installed on this cluster. */
    public Audit certificates(Plan plan, CertificateFolder folder) {
        Survey survey = consider(
                usesTls() ? Intent.Kind.ROTATE : Intent.Kind.MIGRATE,
                plan,
                new Plan.Certificates(folder, false, false));
        return audit(survey)
                .only(
                        finding -> finding.id()
                                .id()
                                .matches(
                                        "cert-.*|peer-source-address|peer-trust-shared|trust-too-wide|cipher-suites|gateway-cn|server-cn"));
    }

    boolean usesTls() {
        Survey survey = cluster.survey();
        return survey.nodes().stream()
                .anyMatch(node -> Arrays.stream(Side.values()).anyMatch(side -> survey.inUse(node, side)));
    }

    Survey consider(Intent.Kind kind, Plan plan, Plan.Certificates certificates) {
        return cluster.consider(intended(kind, plan, certificates).intent());
    }

    /** For work that installs none, and so must not depend on the plan's folder. */
    Survey withoutCertificates(Intent.Kind kind, Plan plan) {
        return cluster.consider(Optional.of(new Intent(
                        kind,
                        plan.goal(),
                        Map.of(),
                        Optional.empty(),
                        false,
                        plan.tlsFolder(),
                        Duration.ZERO,
                        waivers.allowDowntime() || plan.allowDowntime())
                .with(plan.stop())));
    }

    /** What the plan asks for, with these certificates. Those that are still to be issued are left out. */
    Survey intended(Intent.Kind kind, Plan plan, Plan.Certificates certificates) {
        CertificateFolder folder = certificates.folder();
        Map<String, Map<Side, Credentials>> supplied = new HashMap<>();
        for (Node node : cluster.survey().readable()) {
            if (!certificates.issue() || folder.has("cert", node.name())) {
                Function<Side, Credentials> read = side -> certificates.onHosts()
                        ? cluster.onHost(folder, node, side)
                        : folder.credentials(node.name(), side);
                supplied.put(
                        node.name(), Map.of(Side.PEER, read.apply(Side.PEER), Side.CLIENT, read.apply(Side.CLIENT)));
            }
        }
        // Without a client pair the tool borrows a member's own, so a folder need not have one.
        Optional<Pair> client = Optional.of(folder.client())
                .filter(pair -> pair.certificate().present()
                        || pair.key().present()
                        || folder.paths().containsKey("client-cert"));
        return cluster.survey()
                .intending(Optional.of(new Intent(
                                kind,
                                plan.goal(),
                                supplied,
                                client,
                                certificates.onHosts(),
                                plan.tlsFolder(),
                                plan.canary(),
                                waivers.allowDowntime() || plan.allowDowntime())
                        .with(plan.stop())));
    }

    /** Issues what the folder lacks, with names from the live cluster. A dry run's keys stay in memory. */
    CertificateFolder issue(CertificateFolder folder, boolean dryRun) {
        return issue(folder, dryRun, false);
    }

    CertificateFolder issue(CertificateFolder folder, boolean dryRun, boolean newCa) {
        MemberIssuer members = new MemberIssuer(cluster.survey(), folder);
        boolean borrowed = !newCa && members.hostsCa().isPresent();
        FolderIssuer.Filled filled = FolderIssuer.fill(
                folder, new Issuer(Optional.empty(), Instant.now()), dryRun, issuer -> members.issue(issuer, newCa));
        int certificates = filled.written().size() / 2;
        if (!dryRun && !filled.written().isEmpty()) {
            reporter.wrote(folder.folder());
            reporter.notice("Issued " + certificates + (certificates == 1 ? " certificate" : " certificates") + " into "
                    + folder.folder()
                    + (folder.signer().isPresent()
                            ? ", through the sign command."
                            : borrowed ? ", under the hosts' own CA." : ". Keep its CA keys safe."));
        } else if (folder.signer().isPresent() && !filled.written().isEmpty()) {
            reporter.notice(Renewal.STAND_INS);
        }
        return filled.folder();
    }

    /** No lowered check can make up for a member, or a certificate, that is not there. */
    static void requirePlannable(Survey survey) {
        for (Node node : survey.nodes()) {
            boolean unusable = Arrays.stream(Side.values())
                    .map(side -> survey.credentials(node, side))
                    .anyMatch(
                            files -> files.pair().filter(pair -> !pair.usable()).isPresent());
            if (node.member().isEmpty()
                    || unusable
                    || survey.membership().orElseThrow().members().size()
                            != survey.nodes().size()) {
                throw Failure.refused(
                        node.name(),
                        "No steps can be planned without every member, each with a readable certificate and key.",
                        "Fix the findings that --ignore-check lowered.");
            }
        }
    }
}
