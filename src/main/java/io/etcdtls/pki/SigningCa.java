package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import java.nio.file.Files;

/** A folder's own CA, or the reason why nothing can be signed with it. */
final class SigningCa {
    private SigningCa() {}

    static Pair of(CertificateFolder folder, Side side) {
        Pair authority = folder.authority(side);
        if (!authority.certificate().present() && !authority.key().present()) {
            throw Failure.invalid(
                    folder.folder().toString(),
                    "There is no CA here to sign with: ca.pem does not exist.",
                    "Name the folder that holds the cluster's ca.pem and ca-key.pem. Get it from whoever issued the cluster's certificates, or from a backup.");
        }
        if (!authority.key().present() && Files.isSymbolicLink(folder.authorityKey(side))) {
            throw Failure.invalid(
                    folder.authorityKey(side).toString(),
                    "This is a link to the CA's key in an earlier folder, and the key cannot be read there: "
                            + authority.key().keyProblem() + ".",
                    "Put that folder back. " + CaMaker.whereToGetTheKey(folder.folder()));
        }
        for (Defect defect : authority.defects()) {
            throw Failure.invalid(
                    defect.where(),
                    defect.message() + " So nothing can be issued in this folder.",
                    CaMaker.whereToGetTheKey(folder.folder())
                            + " If your own CA signs, set \"sign-command\" under certificates in the plan, or add --csr to etcdtls certs issue.");
        }
        return authority;
    }
}
