package io.etcdtls.planfile;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.journal.RunStart;
import io.etcdtls.pki.CaPassphrase;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.SignCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A plan's certificates as a run's record keeps them: as the text of a "certificates" section. */
public final class PlanCertificates {
    private PlanCertificates() {}

    public static RunStart.CertificateChange change(Plan plan, Plan.Certificates after) {
        CertificateFolder folder = plan.certificates().folder();
        boolean moves = !folder.isAt(after.folder().folder())
                || !folder.paths().equals(after.folder().paths())
                || plan.certificates().onHosts() != after.onHosts();
        // A rescue may have no plan file, and then nothing names its certificates.
        if (plan.clusterId().isEmpty()
                || !(moves || after.folder().signer().isPresent())
                || !Files.exists(plan.file())) {
            return RunStart.CertificateChange.NONE;
        }
        Plan saved = PlanReader.read(plan.file());
        Optional<SignCommand> present = saved.certificates().folder().signer();
        Optional<SignCommand> next = after.folder()
                .signer()
                .map(signer -> signer.from(Plan.folderOf(plan.file())))
                .or(() -> present);
        Optional<RunStart.SignerChange> signer = next.equals(present)
                ? Optional.empty()
                : Optional.of(new RunStart.SignerChange(
                        present.map(SignCommand::command).orElse(""),
                        next.orElseThrow().command()));
        // A plan that cannot take the edit is refused now, and not once the members have changed.
        PlanEditor.requireEditable(saved.with((moves ? after : saved.certificates()).signedBy(next)));
        if (!moves) {
            return new RunStart.CertificateChange("", "", signer);
        }
        return new RunStart.CertificateChange(section(saved, saved.certificates()), section(saved, after), signer);
    }

    private static String section(Plan plan, Plan.Certificates certificates) {
        return PlanWriter.certificates(
                plan.with(certificates.signedBy(Optional.empty()).under(CaPassphrase.NONE)));
    }

    /**
     * The plan keeps its own sign command and passphrase file. A section may come from a host's record, and no host may
     * choose what is run or read here.
     */
    public static Plan.Certificates read(Plan plan, String section) {
        CertificateFolder own = plan.certificates().folder();
        return PlanReader.certificates(plan.file(), section)
                .signedBy(own.signer())
                .under(own.passphrase());
    }

    public static void write(Plan plan, String section) {
        Plan saved = PlanReader.read(plan.file());
        PlanEditor.save(saved.with(read(saved, section)));
    }

    public static void writeSigner(Plan plan, String command) {
        Plan saved = PlanReader.read(plan.file());
        Optional<SignCommand> signer = command.isEmpty()
                ? Optional.empty()
                : Optional.of(new SignCommand(command, Plan.folderOf(plan.file())));
        PlanEditor.save(saved.with(saved.certificates().signedBy(signer)));
    }

    /** Only a rotation of format 1 has such a file. An empty "after" stood for no change. */
    public static RunStart.CertificateChange sideFile(Plan plan, String runId) {
        Path file = plan.file().resolveSibling("." + plan.file().getFileName() + "." + runId + ".certificates");
        try {
            if (!Files.exists(file)) {
                return RunStart.CertificateChange.NONE;
            }
            Yaml stored = Yaml.parse(LocalFiles.read(file).text());
            String after = stored.at("after").text();
            return after.isEmpty()
                    ? RunStart.CertificateChange.NONE
                    : new RunStart.CertificateChange(stored.at("before").text(), after);
        } catch (IOException | Yaml.Malformed e) {
            throw Failure.invalid(
                    file.toString(),
                    "This file cannot be read: " + Failure.reason(e) + ".",
                    "Move it aside, and set certificates.folder in the plan yourself afterwards.");
        }
    }
}
