package io.etcdtls.lifecycle;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.OutputKind;
import io.etcdtls.host.Parallel;
import io.etcdtls.journal.Journal;
import io.etcdtls.journal.JournalFile;
import io.etcdtls.journal.RunStart;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanCertificates;
import io.etcdtls.planfile.PlanEditor;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** This machine. */
public final class LocalWorkspace implements Workspace {
    @Override
    public Journal journal(Plan plan) {
        return new JournalFile(plan.journal());
    }

    @Override
    public RunStart.CertificateChange certificateChange(Plan plan, Plan.Certificates after) {
        return PlanCertificates.change(plan, after);
    }

    @Override
    public Plan.Certificates certificatesIn(Plan plan, String section) {
        return PlanCertificates.read(plan, section);
    }

    @Override
    public void setCertificates(Plan plan, String section) {
        PlanCertificates.write(plan, section);
    }

    @Override
    public RunStart.CertificateChange certificateChangeOfFormat1(Plan plan, String runId) {
        return PlanCertificates.sideFile(plan, runId);
    }

    @Override
    public void setMembers(Plan plan, List<MemberLocation> members) {
        // The file is read again, so that nothing from this command's options is saved with it.
        PlanEditor.save(PlanReader.read(plan.file()).with(members));
    }

    @Override
    public void makeFolder(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw Failure.invalid(
                    folder.toString(),
                    "This folder cannot be made: " + Failure.reason(e) + ".",
                    "Name another with --work-folder.");
        }
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public void pause(Duration time) {
        Parallel.sleep(time);
    }

    @Override
    public void setSigner(Plan plan, String command) {
        PlanCertificates.writeSigner(plan, command);
    }

    @Override
    public void writeAuthorities(Path file, List<Certificate> authorities, boolean dryRun) {
        OutputKind bundle = new OutputKind(
                "a bundle of CAs",
                text -> Certificate.pem(PemFile.of("", text).certificates()).equals(text));
        LocalFiles.requireWritable(file);
        bundle.requireRoomAt(file);
        if (!dryRun) {
            bundle.write(file, Certificate.pem(authorities), false);
        }
    }

    @Override
    public Plan reread(Plan plan) {
        if (!Files.exists(plan.file())) {
            return plan;
        }
        Plan saved = PlanReader.read(plan.file());
        return saved.with(
                saved.certificates().under(plan.certificates().folder().passphrase()));
    }

    @Override
    public List<CertificateFolder> foldersBeside(Plan plan) {
        try (Stream<Path> entries = Files.list(Plan.folderOf(plan.file()))) {
            return entries.sorted(Comparator.reverseOrder())
                    .map(CertificateFolder::at)
                    .filter(folder -> folder.has("ca", ""))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
