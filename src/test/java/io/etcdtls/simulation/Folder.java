package io.etcdtls.simulation;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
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
import java.util.Set;

/** The operator's certificate folders. They are in memory, and have a pair for every member that may ever join. */
enum Folder {
    FIRST(Authority.FIRST, Disks.TODAY, true),
    RENEWED(Authority.FIRST, Disks.TODAY, true),
    /** Its leaves expire within days. */
    BRIEF(Authority.FIRST, Disks.day(-727), true),
    /** It lacks its CA's key, so nothing can be cross-signed on the way from it to a new CA. */
    KEYLESS(Authority.FIRST, Disks.TODAY, false),
    NEW_CA(Authority.SECOND, Disks.TODAY, true);

    /** The application whose key gets out. */
    static final String LEAKED = "billing";

    /** A load balancer's name. Like the hosts' second addresses, it is in no certificate that a cluster begins with. */
    static final String NAME = "etcd.example.com";

    private static final class Authority {
        static final Issuer ISSUER = new Issuer(Optional.empty(), Disks.day(-1000));
        static final Pair FIRST = ISSUER.authority("first");
        static final Pair SECOND = ISSUER.authority("second");
        static final Pair LEAKED_PAIR =
                new Issuer(Optional.empty(), Disks.TODAY).leaf(new Issuer.Subject("client", LEAKED, List.of()), FIRST);
    }

    @SuppressWarnings("ImmutableEnumChecker")
    final Plan.Certificates certificates;

    Folder(Pair authority, Instant issued, boolean withKey) {
        CertificateFolder folder = new CertificateFolder(Path.of(name()), Map.of(), new MemoryStore());
        write(folder, "ca", authority, withKey);
        Issuer issuer = new Issuer(Optional.empty(), issued);
        for (int number = 1; number <= 9; number++) {
            Issuer.Subject subject = new Issuer.Subject(
                    "server",
                    "",
                    Set.of("RENEWED", "NEW_CA").contains(name())
                            ? List.of("192.0.2." + number, ModelMember.secondAddress(number - 1), NAME)
                            : List.of("192.0.2." + number));
            write(folder, "m" + number, issuer.leaf(subject, authority), true);
        }
        Issuer.Subject apiServer = new Issuer.Subject("client", "kube-apiserver", List.of());
        write(folder, ModelApiServer.PAIR, issuer.leaf(apiServer, authority), true);
        write(folder, LEAKED, Authority.LEAKED_PAIR, true);
        ClientRecord.remember(folder, List.of(folder.path("cert", LEAKED)));
        this.certificates = new Plan.Certificates(folder, false, false);
    }

    private static void write(CertificateFolder folder, String name, Pair pair, boolean withKey) {
        folder.store().write(folder.path("cert", name), Certificate.pem(pair.chain()), false);
        if (withKey) {
            folder.store()
                    .write(
                            folder.path("key", name),
                            pair.key().key().orElseThrow().pem(),
                            true);
        }
    }

    String digest(String role, String member) {
        return Disks.kept(List.of(this, role, member), () -> Disks.keep(pem(role, member)));
    }

    static Folder of(Plan.Certificates certificates) {
        return valueOf(certificates.folder().folder().toString());
    }

    String pem(String role, String member) {
        PemFile file = certificates.folder().read(role, member);
        return role.equals("key") ? file.key().orElseThrow().pem() : Certificate.pem(file.certificates());
    }
}
