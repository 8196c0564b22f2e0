package io.etcdtls.pki;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A certificate file, with the leaf first, and its key file. */
public record Pair(PemFile certificate, PemFile key) {
    public static Pair local(Path certificate, Path key) {
        return new Pair(PemFile.local(certificate), PemFile.local(key));
    }

    public List<Certificate> chain() {
        return certificate.certificates();
    }

    public Optional<Certificate> leaf() {
        return chain().stream().findFirst();
    }

    public boolean usable() {
        return leaf().isPresent() && key.key().isPresent();
    }

    /** git holds no leaf's key. Where the key file is missing, a copy of the same key from elsewhere takes its place. */
    public Pair completedBy(List<Pair> copies) {
        return key.present()
                ? this
                : copies.stream()
                        .flatMap(copy -> copy.key().key().stream())
                        .filter(found -> leaf().filter(found::matches).isPresent())
                        .findFirst()
                        .map(found -> new Pair(certificate, key.with(found)))
                        .orElse(this);
    }

    /** With those of these CAs that its chain lacks at the chain's end. */
    public Pair followedBy(List<Certificate> authorities) {
        List<Certificate> longer = Authorities.union(chain(), authorities);
        return longer.equals(chain()) ? this : new Pair(PemFile.of(certificate.where(), longer), key);
    }

    /** What keeps etcd from loading the two files as a pair. */
    public List<Defect> defects() {
        List<Defect> defects = new ArrayList<>();
        if (chain().isEmpty() && certificate.seen()) {
            defects.add(new Defect(
                    certificate.present() ? Defect.Kind.CHAIN : Defect.Kind.MISSING,
                    certificate.where(),
                    "This certificate file cannot be used: " + certificate.certificateProblem() + ".",
                    "Put a PEM certificate there, followed by any intermediates."));
        }
        if (key.key().isEmpty() && key.seen()) {
            defects.add(new Defect(
                    key.present() ? Defect.Kind.KEY : Defect.Kind.MISSING,
                    key.where(),
                    "This key file cannot be used: " + key.keyProblem() + ".",
                    "Put the unencrypted PEM key of " + certificate.where() + " there."));
        } else if (mismatched()) {
            boolean misordered = chain().stream().anyMatch(key.key().orElseThrow()::matches);
            defects.add(new Defect(
                    Defect.Kind.KEY,
                    key.where(),
                    "This key does not belong to the first certificate in " + certificate.where() + ".",
                    misordered
                            ? "Move the member's own certificate to the top of that file."
                            : "Use the key that the certificate was issued for, or reissue both."));
        }
        if (upsideDown()) {
            defects.add(new Defect(
                    Defect.Kind.CHAIN,
                    certificate.where(),
                    "This file begins with a CA, and etcd shows the first certificate as its own.",
                    "Move the member's own certificate to the top of this file."));
        }
        return defects;
    }

    /**
     * The pair as far as it can be judged. Where the first certificate may not be the one that was meant, its names,
     * usages and dates say nothing, so it counts as unseen. {@link #defects} has the cause.
     */
    public Pair judgeable() {
        return mismatched() || upsideDown() ? new Pair(PemFile.unseen(certificate.where()), key) : this;
    }

    boolean mismatched() {
        return usable()
                && Algorithms.keyProblem(chain().get(0), GoRelease.NEWEST).isEmpty()
                && !key.key().orElseThrow().matches(chain().get(0));
    }

    /** With no key to tell which certificate is meant, the order alone shows a CA above a leaf that it has to follow. */
    private boolean upsideDown() {
        return key.key().isEmpty()
                && leaf().filter(Certificate::maySign).isPresent()
                && chain().stream().anyMatch(later -> !later.maySign());
    }
}
