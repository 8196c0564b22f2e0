package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.planfile.Plan;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** An outside CA, for every command that issues. */
final class SignerOption {
    @Option(
            names = "--sign-command",
            paramLabel = "CMD",
            description =
                    "Have your own CA sign: a shell command that reads a PEM request and prints the chain. The folder then needs only ca.pem.")
    @Nullable
    String command;

    Optional<SignCommand> given() {
        if (command != null && command.isBlank()) {
            throw Failure.invalid(
                    "--sign-command", "The command is empty.", "Give a command, or leave the option out.");
        }
        return Optional.ofNullable(command).map(text -> new SignCommand(text.strip(), Path.of("")));
    }

    /** The named folder, or else the usual one. Nothing is issued into a named folder unless an outside CA signs. */
    Plan.Certificates certificates(Optional<CertificateFolder> named, Path usual) {
        return new Plan.Certificates(
                        named.orElse(CertificateFolder.at(usual)), named.isEmpty() || command != null, false)
                .signedBy(given());
    }
}
