package io.etcdtls.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.certificates.ExportedPair;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.OutputKind;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Pkcs12Store;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.WrittenView;
import io.etcdtls.survey.LiveMember;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        header = "Give an application's pair as a Kubernetes Secret or a PKCS#12 file.",
        description =
                "Both hold the CAs that the client needs. The members are asked for theirs, so that in a change of CA it gets both. Export again after each rotation.",
        footer = {
            "  etcdtls certs export -f plan.yaml billing --format secret --out billing.yaml",
            "  etcdtls certs export -f plan.yaml billing --format pkcs12 --store-password-file word --out billing.p12"
        })
final class PairExportCommand extends BaseCommand {
    enum Format {
        SECRET,
        PKCS12
    }

    @Mixin
    PlanOption planFile;

    @Parameters(paramLabel = "NAME", description = "The application, as in NAME.pem.")
    String name = "";

    @Option(names = "--format", paramLabel = "KIND", required = true, description = "secret or pkcs12.")
    Format kind = Format.SECRET;

    @Option(
            names = "--store-password-file",
            paramLabel = "FILE",
            description = "The password for a PKCS#12 file. Default: a hidden prompt.")
    @Nullable
    Path passwordFile;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Where to write it, with mode 0600. Default: standard output.")
    @Nullable
    Path out;

    @Mixin
    ConnectionOptions connection;

    @Override
    void checkUsage() {
        if (kind == Format.SECRET && passwordFile != null) {
            throw Failure.invalid(
                    "--store-password-file", "A Secret has no password.", "Leave it out, or use --format pkcs12.");
        }
        if (out == null && format.equals("json")) {
            throw Failure.invalid("--output", "JSON and the pair cannot share standard output.", "Add --out FILE.");
        }
    }

    @Override
    Exit run(Outputs outputs) {
        if (kind == Format.PKCS12 && out == null && Prompts.isTerminal(1)) {
            throw Failure.invalid(
                    "--out",
                    "PKCS#12 is binary, and standard output is a terminal.",
                    "Add --out FILE, or redirect it.");
        }
        Plan plan = planFile.read();
        CertificateFolder folder = plan.certificates().folder();
        Application application = ExportedPair.find(folder, name);
        String password = kind == Format.PKCS12 ? password() : "";
        ExportedPair pair = ExportedPair.of(application, folder, ports(plan, application, outputs));
        byte[] content = kind == Format.SECRET ? pair.secret().getBytes(UTF_8) : pair.pkcs12(password);

        Path file = out;
        if (file == null) {
            System.out.writeBytes(content);
            System.out.flush();
            return Exit.DONE;
        }
        Predicate<String> earlier =
                kind == Format.SECRET ? pair::isEarlierSecret : text -> Pkcs12Store.holdsOnly(file, name, password);
        new OutputKind("the pair of " + name, earlier).requireRoomAt(file);
        LocalFiles.write(file, content, true);
        outputs.changes().wrote(file);
        WrittenView.list(outputs, List.of(file));
        return Exit.DONE;
    }

    /** The folder alone would lack the old CA while the members still show it. */
    private ClientPorts ports(Plan plan, Application application, Outputs outputs) {
        try (LiveCluster live = connection.open(plan, List.of())) {
            Revocations.requireUnlisted(
                    application,
                    Revocations.known(
                            plan.certificates().folder(),
                            live.members().stream().map(LiveMember::runtime)));
            if (live.members().isEmpty()) {
                outputs.err()
                        .paragraph(
                                "No member can be reached, so this holds only the folder's CAs. In a change of CA that is not enough.");
            }
            return ClientPorts.of(
                    live.members().stream().map(member -> member.runtime().credentials(Side.CLIENT)));
        }
    }

    private String password() {
        String password = Optional.ofNullable(passwordFile)
                .map(LocalFiles::password)
                .or(() -> ConnectionOptions.PROMPT.ask("Password for the PKCS#12 file: "))
                .orElse("");
        // Java opens a PKCS#12 file with no other password.
        if (!password.matches("[ -~]+")) {
            throw Failure.invalid(
                    "--store-password-file",
                    "A PKCS#12 file needs a password, of printable ASCII characters.",
                    "Put one on the first line of a file, and name that with --store-password-file.");
        }
        return password;
    }
}
