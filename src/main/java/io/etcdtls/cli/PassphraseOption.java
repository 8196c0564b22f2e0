package io.etcdtls.cli;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.pki.CaPassphrase;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EncryptingStore;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The passphrase of the CA keys, for every command that makes or uses one. */
final class PassphraseOption {
    @Option(
            names = "--ca-passphrase-file",
            paramLabel = "FILE",
            description =
                    "Keep the CAs' keys encrypted with the passphrase in this file, so that git may hold them. Default: the plan's, or a hidden prompt if they are encrypted.")
    @Nullable
    Path file;

    private @Nullable CaPassphrase passphrase;

    Plan unlock(Plan plan) {
        return plan.with(unlock(plan.certificates()));
    }

    Plan.Certificates unlock(Plan.Certificates certificates) {
        return certificates.under(unlock(certificates.folder()).passphrase());
    }

    /** A command has one passphrase: that of the option, or else that of the first folder, which is the plan's. */
    CertificateFolder unlock(CertificateFolder folder) {
        if (passphrase == null) {
            passphrase = CaPassphrase.forSigning(
                    Optional.ofNullable(file).or(folder.passphrase()::file), ConnectionOptions.PROMPT::ask);
        }
        return folder.under(passphrase);
    }

    /** A new CA's key is encrypted as the run starts, which is too late to refuse it. */
    void requireForANewCa(CertificateFolder folder) {
        if (store(folder).encrypts()) {
            store(folder).requirePassphrase();
        }
    }

    /** Runs a command. If the option is given and the command succeeds, the folder's plain CA keys are then encrypted. */
    Exit encrypting(CertificateFolder folder, boolean dryRun, Outputs outputs, Supplier<Exit> command) {
        EncryptingStore store = store(folder);
        // A wrong passphrase shows at once, and not only on the night when a renewal is due.
        if (file != null && store.hasKeys()) {
            store.requirePassphrase();
        }
        Exit exit = command.get();
        if (file != null && exit == Exit.DONE && !dryRun) {
            store.encryptKeys()
                    .forEach(key -> outputs.err().paragraph("Encrypted " + key + ". Keep the passphrase safe."));
        }
        return exit;
    }

    private EncryptingStore store(CertificateFolder folder) {
        return new EncryptingStore(folder.folder(), unlock(folder).passphrase());
    }
}
