package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;

/** Has a folder's leaves signed by whatever can: the CA's key, the sign command, or in a dry run a stand-in for either. */
record LeafSigner(CertificateFolder folder, Issuer issuer, boolean dryRun) {
    /** Under the clients' CA, where no host name is at stake. */
    Pair sign(String name, Issuer.Subject subject) {
        return sign(name, subject, Side.CLIENT, List.of());
    }

    /** @param needed the hosts that an outside CA may not leave out */
    Pair sign(String name, Issuer.Subject subject, Side side, Collection<String> needed) {
        Issuer.Subject owned = subject.ownedBy(name);
        if (folder.signer().isEmpty() || (side == Side.PEER && hasPrivatePeerCa())) {
            return signWith(owned, signingCa(folder, side));
        }
        OutsideCa outside =
                new OutsideCa(folder.signer().get(), folder.authority(side).certificate(), issuer);
        return dryRun ? outside.standIn(owned) : outside.sign(name, owned, needed);
    }

    /** An audit or a status has no passphrase, and needs only to see what a pair would be like. */
    Pair signWith(Issuer.Subject subject, Pair signer) {
        return dryRun && signer.key().key().filter(key -> !key.isForSigning()).isPresent()
                ? issuer.standIn(subject, signer.leaf().orElseThrow())
                : issuer.leaf(subject, signer);
    }

    /** An outside CA is asked for the peers' pairs only where it is their CA too. */
    boolean hasPrivatePeerCa() {
        Pair authority = folder.authority(Side.PEER);
        return folder.has("peer-ca", "")
                && (authority.key().present()
                        || (folder.signer().isEmpty()
                                && authority.leaf().filter(Issuer::made).isPresent()));
    }

    /** A folder's own CA. It fails with the reason if nothing can be signed with that. */
    static Pair signingCa(CertificateFolder folder, Side side) {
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
