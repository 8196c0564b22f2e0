package io.etcdtls.pki;

import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Whoami;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;

/** Who made a folder's CA, so that a colleague who lacks its key knows whom to ask. */
public final class CaMaker {
    private static final String FILE = ".etcdtls-ca-maker";

    private CaMaker() {}

    /** Leaves the record in a folder that has just got a new CA. */
    public static void record(CertificateFolder folder, FolderIssuer issuer) {
        if (issuer.written().contains(folder.folder().resolve("ca-key.pem"))) {
            issuer.note(FILE, Whoami.user() + " on " + Whoami.machine() + ", " + LocalDate.now(ZoneOffset.UTC) + "\n");
        }
    }

    /** Empty for a CA that etcdtls did not make, or that an earlier release did. */
    public static Optional<String> of(Path folder) {
        try {
            return LocalFiles.text(LocalFiles.read(folder.resolve(FILE)))
                    .lines()
                    .findFirst()
                    .map(String::strip)
                    .filter(line -> line.matches("\\P{C}{1,200}"));
        } catch (IOException none) {
            return Optional.empty();
        }
    }

    /** The remedy for a missing key. A new CA is none, since every client would have to move to it. */
    public static String whereToGetTheKey(Path folder) {
        return "Get the CA's key from whoever made the CA"
                + of(folder).map(maker -> " (" + maker + ")").orElse("") + ", or from a backup, and put it in " + folder
                + ".";
    }
}
