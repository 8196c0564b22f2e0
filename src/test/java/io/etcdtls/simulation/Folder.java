package io.etcdtls.simulation;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.MemoryStore;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.Plan;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The operator's certificate folders. They are in memory, and have a pair for every member that may ever join. */
enum Folder {
    FIRST(Authority.FIRST, Disks.TODAY),
    RENEWED(Authority.FIRST, Disks.TODAY),
    /** Its leaves expire within days. */
    BRIEF(Authority.FIRST, Disks.day(-727)),
    NEW_CA(Authority.SECOND, Disks.TODAY);

    private static final class Authority {
        static final Issuer ISSUER = new Issuer(Optional.empty(), Disks.day(-1000));
        static final Pair FIRST = ISSUER.authority("first");
        static final Pair SECOND = ISSUER.authority("second");
    }

    @SuppressWarnings("ImmutableEnumChecker")
    final Plan.Certificates certificates;

    Folder(Pair authority, Instant issued) {
        CertificateFolder folder = new CertificateFolder(Path.of(name()), Map.of(), new MemoryStore());
        folder.store().write(folder.path("ca", ""), Certificate.pem(authority.chain()), false);
        Issuer issuer = new Issuer(Optional.empty(), issued);
        for (int number = 1; number <= 9; number++) {
            Pair pair = issuer.leaf(new Issuer.Subject("server", "", List.of("192.0.2." + number)), authority);
            folder.store().write(folder.path("cert", "m" + number), Certificate.pem(pair.chain()), false);
            folder.store()
                    .write(
                            folder.path("key", "m" + number),
                            pair.key().key().orElseThrow().pem(),
                            true);
        }
        this.certificates = new Plan.Certificates(folder, false, false);
    }

    static Folder of(Plan.Certificates certificates) {
        return valueOf(certificates.folder().folder().toString());
    }

    String pem(String role, String member) {
        PemFile file = certificates.folder().read(role, member);
        return role.equals("key") ? file.key().orElseThrow().pem() : Certificate.pem(file.certificates());
    }
}
