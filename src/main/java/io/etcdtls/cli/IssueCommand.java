package io.etcdtls.cli;

import io.etcdtls.certificates.EtcdUsers;
import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.certificates.MemberIssuer;
import io.etcdtls.certificates.Requests;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.Screen;
import io.etcdtls.report.WrittenView;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Survey;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "issue",
        header = "Issue certificates for a cluster's members, or for an application.",
        description =
                "Names come from the live cluster, and the rest from the profiles in certs-templates/. It adds what the folder lacks and replaces nothing.",
        footer = {
            "  etcdtls certs issue --host m1 --out pki",
            "  etcdtls certs issue -f plan.yaml --client billing",
            "  etcdtls certs issue --host m1 --out requests --csr"
        })
final class IssueCommand extends BaseCommand {
    @Option(
            names = {"--out", "--certs"},
            paramLabel = "DIR",
            description = "The folder. Default: the plan's, or pki.")
    @Nullable
    Path out;

    @Option(
            names = "--client",
            paramLabel = "NAME",
            description = "Issue NAME.pem for an application. Under RBAC, NAME is its user.")
    List<String> clients = new ArrayList<>();

    @Option(names = "--no-common-name", description = "Leave the name out, for clients of the JSON gateway under RBAC.")
    boolean noCommonName;

    @Option(
            names = "--csr",
            description = "Write keys and requests for an outside CA to sign. With a plan, they are for a renewal.")
    boolean csr;

    @Option(
            names = "--profiles",
            paramLabel = "DIR",
            description = "Your edited copy of certs-templates/. The folder remembers it.")
    @Nullable
    Path profiles;

    @Mixin
    SignerOption signer;

    @Mixin
    PassphraseOption passphrase;

    @Mixin
    ClusterOptions cluster;

    // The cluster as it was seen for the issuing, if it had to be.
    private Optional<Survey> surveyed = Optional.empty();

    @Override
    Exit run(Outputs outputs) {
        if (!cluster.given() && clients.isEmpty()) {
            throw Failure.invalid(
                    "certs issue",
                    "Nothing is named to issue for.",
                    "Give --host or -f for the members, or --client NAME.");
        }
        if (csr && signer.given().isPresent()) {
            throw Failure.invalid(
                    "--csr", "--csr writes requests, and --sign-command has them signed at once.", "Give one of them.");
        }
        // The plan's passphrase also covers another folder, which gets a new CA or takes over the plan's peer CA.
        cluster.plan().ifPresent(passphrase::unlock);
        CertificateFolder folder = passphrase.unlock(folder());
        return passphrase.encrypting(folder, false, outputs, () -> fill(folder, outputs));
    }

    private Exit fill(CertificateFolder folder, Outputs outputs) {
        Optional<Survey> members = members(folder);
        List<Path> written = FolderIssuer.fill(folder, issuer(folder), false, issuer -> issue(issuer, folder, members))
                .written();
        written.forEach(outputs.changes()::wrote);
        WrittenView.issued(outputs, folder.folder(), written, csr);
        if (cluster.given() && !noCommonName) {
            adviseOnUsers(folder, outputs.err());
        }
        return Exit.DONE;
    }

    /** The pairs are written by now, so a cluster that cannot be asked costs only this advice. */
    private void adviseOnUsers(CertificateFolder folder, Screen screen) {
        List<String> users = clients.stream()
                .map(name -> Application.named(folder, name)
                        .pair()
                        .leaf()
                        .map(Certificate::commonName)
                        .orElse(name))
                .filter(user -> !user.isEmpty())
                .toList();
        if (users.isEmpty()) {
            return;
        }
        try {
            Survey survey = surveyed.orElseGet(() -> {
                try (LiveCluster live = cluster.connect(List.of(folder))) {
                    return live.survey();
                }
            });
            users.forEach(user -> EtcdUsers.advice(survey, user).ifPresent(screen::line));
        } catch (Failure | UncheckedIOException e) {
            users.forEach(user -> screen.line(EtcdUsers.unknown(user, "the cluster could not be asked")));
        }
    }

    /** Profiles that are named come first, then the folder's own, and then those of the plan's folder. */
    private Issuer issuer(CertificateFolder folder) {
        Issuer issuer = csr && profiles == null
                ? Issuer.keepingKeyKinds(Instant.now())
                : new Issuer(Optional.ofNullable(profiles), Instant.now());
        return issuer.remembering(folder)
                .remembering(
                        cluster.plan().map(plan -> plan.certificates().folder()).orElse(folder));
    }

    /** The plan's sign command is for the plan's folder. Another folder is for a new CA. */
    private CertificateFolder folder() {
        CertificateFolder folder = cluster.plan()
                .map(plan -> plan.certificates().folder())
                .filter(planned ->
                        out == null || (planned.isAt(out) && planned.paths().isEmpty()))
                .orElse(CertificateFolder.at(out != null ? out : Path.of("pki")));
        return folder.signedBy(signer.given().or(folder::signer));
    }

    private Optional<Survey> members(CertificateFolder folder) {
        // With a plan and a client's name, the members have theirs already.
        if (cluster.given() && (clients.isEmpty() || cluster.hosts.given())) {
            try (LiveCluster live = cluster.connect(List.of(folder))) {
                live.requireEveryHost();
                if (live.survey().readable().isEmpty()) {
                    throw Failure.refused(
                            "certs issue",
                            "No member's settings can be read, so its names are unknown.",
                            "Run etcdtls audit for the cause.");
                }
                surveyed = Optional.of(live.survey());
                return surveyed;
            }
        }
        return Optional.empty();
    }

    private void issue(FolderIssuer issuer, CertificateFolder folder, Optional<Survey> members) {
        members.ifPresent(survey -> issueMembers(issuer, folder, survey));
        Optional<Pair> borrowed = members.isEmpty() ? hostsCa(folder) : Optional.empty();
        for (String name : clients) {
            String user = noCommonName ? "" : name;
            borrowed.ifPresentOrElse(ca -> issuer.client(name, user, ca), () -> issuer.client(name, user, csr));
        }
    }

    /** kubeadm keeps its CA's key on the hosts. They are asked only when the plan's folder cannot sign by itself. */
    private Optional<Pair> hostsCa(CertificateFolder folder) {
        if (csr
                || folder.signer().isPresent()
                || folder.authority(Side.CLIENT).key().present()
                || !isThePlans(folder)) {
            return Optional.empty();
        }
        try (LiveCluster live = cluster.connect(List.of(folder))) {
            if (live.members().isEmpty()) {
                live.requireEveryHost();
            }
            surveyed = Optional.of(live.survey());
            return new MemberIssuer(live.survey(), folder).hostsCa();
        }
    }

    private void issueMembers(FolderIssuer issuer, CertificateFolder folder, Survey survey) {
        if (csr) {
            new Requests(survey, folder, cluster.plan().map(passphrase::unlock), profiles != null).write(issuer);
            return;
        }
        if (out == null && cluster.file == null) {
            FolderOwner.require(folder, survey);
        }
        // The plan's folder holds what is in use. Naming any other is how a new CA is asked for.
        new MemberIssuer(survey, folder)
                .issue(
                        issuer,
                        !isThePlans(folder),
                        cluster.plan().map(Plan::addressing).orElse(Addressing.NONE));
    }

    private boolean isThePlans(CertificateFolder folder) {
        return cluster.plan()
                .filter(plan -> plan.certificates().folder().isAt(folder.folder()))
                .isPresent();
    }
}
