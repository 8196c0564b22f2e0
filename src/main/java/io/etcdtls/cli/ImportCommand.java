package io.etcdtls.cli;

import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.pki.AnswerFile;
import io.etcdtls.pki.Answers;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.WrittenView;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        header = "Put a CA's answers into the folder that holds their requests.",
        description =
                "It reads PEM in any order, DER, PKCS#7 and PKCS#12, finds each certificate's key, and orders its chain. If one file fits no key or fails a check, nothing changes.",
        footer = {
            "  etcdtls certs import pki answers/*",
            "  etcdtls certs import pki m1.pfx --store-password-file password"
        })
final class ImportCommand extends BaseCommand {
    @Parameters(index = "0", paramLabel = "DIR", description = "The folder that certs issue --csr wrote.")
    Path directory = Path.of("");

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description = "Certificates, and those of their CAs.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--store-password-file",
            paramLabel = "FILE",
            description = "The password of the PKCS#12 files, if they have one.")
    @Nullable
    Path passwordFile;

    @Override
    Exit run(Outputs outputs) {
        String password = passwordFile == null ? "" : LocalFiles.password(passwordFile);
        Answers.Imported imported = new Answers(
                        CertificateFolder.at(directory),
                        files.stream()
                                .map(file -> AnswerFile.read(file, password))
                                .toList())
                .save();
        imported.written().forEach(outputs.changes()::wrote);
        WrittenView.imported(outputs, directory, imported);
        return Exit.DONE;
    }
}
