package io.etcdtls.lifecycle;

import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Certificates that a command has made and not yet saved. They reach the disk only once its run may start. */
public final class Issued {
    private final List<Runnable> unsaved = new ArrayList<>();
    private final Reporter reporter;

    Issued(Reporter reporter) {
        this.reporter = reporter;
    }

    /**
     * Fills a folder in memory.
     *
     * @param dryRun whether an outside CA is spared the requests
     * @param remark what to say once the files are saved, given how many certificates are new
     */
    public CertificateFolder stage(
            CertificateFolder folder,
            Issuer issuer,
            boolean dryRun,
            Consumer<FolderIssuer> work,
            IntFunction<Optional<String>> remark) {
        FolderIssuer.Filled filled = FolderIssuer.stage(folder, issuer, dryRun, work);
        if (filled.written().isEmpty()) {
            return filled.folder();
        }
        if (!dryRun) {
            unsaved.add(() -> {
                filled.save().run();
                reporter.wrote(folder.folder());
                remark.apply(filled.written().size() / 2).ifPresent(reporter::notice);
            });
        } else if (folder.signer().isPresent()) {
            reporter.notice("A dry run does not call the sign command, so the new certificates here are stand-ins.");
        }
        return filled.folder();
    }

    public void save() {
        unsaved.forEach(Runnable::run);
        unsaved.clear();
    }
}
