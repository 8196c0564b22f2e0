package io.etcdtls.lifecycle;

import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Replacement;
import io.etcdtls.planfile.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Certificates that a command has made and not yet saved. They reach the disk only once its run may start. */
public final class Issued {
    private final List<Runnable> unsaved = new ArrayList<>();
    private final List<Replacement> replacements = new ArrayList<>();
    private final Map<CertificateFolder, CertificateFolder> filledFrom = new HashMap<>();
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
        filledFrom.put(folder, filled.folder());
        if (filled.written().isEmpty()) {
            return filled.folder();
        }
        if (!dryRun) {
            unsaved.add(() -> {
                filled.save().run();
                reporter.wrote(folder.folder());
                remark.apply(filled.written().size() / 2).ifPresent(reporter::notice);
            });
        } else {
            noteStandIns(folder);
        }
        return filled.folder();
    }

    /** These certificates with what has been issued into their folder, saved or not. */
    Plan.Certificates filled(Plan.Certificates certificates) {
        return new Plan.Certificates(
                filledFrom.getOrDefault(certificates.folder(), certificates.folder()),
                certificates.issue(),
                certificates.onHosts());
    }

    /** Keeps pairs that replace those in a folder, until there is a run for them to wait for. */
    public void replace(Replacement replacement, boolean dryRun, boolean newCa) {
        replacements.add(replacement);
        if (dryRun) {
            noteStandIns(replacement.folder());
        } else if (newCa) {
            unsaved.add(() ->
                    reporter.notice("Made a new CA for " + replacement.folder().folder() + ". Keep its keys safe."));
        }
    }

    private void noteStandIns(CertificateFolder folder) {
        if (folder.signer().isPresent()) {
            reporter.notice("A dry run does not call the sign command, so the new certificates here are stand-ins.");
        }
    }

    /** Saves everything for this run. What replaces a folder's files waits below it. */
    List<EarlierFiles> save(String run) {
        List<EarlierFiles> waiting =
                replacements.stream().map(replacement -> replacement.save(run)).toList();
        replacements.clear();
        waiting.forEach(files -> reporter.wrote(files.folder().folder()));
        save();
        return waiting;
    }

    public void save() {
        unsaved.forEach(Runnable::run);
        unsaved.clear();
    }
}
