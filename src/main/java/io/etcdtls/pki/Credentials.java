package io.etcdtls.pki;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What one port of one member shows, and whom it trusts. */
public record Credentials(Optional<Pair> pair, Optional<PemFile> trust) {
    public static final Credentials NONE = new Credentials(Optional.empty(), Optional.empty());

    public static Credentials of(Pair pair, PemFile trust) {
        return new Credentials(Optional.of(pair), Optional.of(trust));
    }

    public List<Certificate> chain() {
        return pair.map(Pair::chain).orElse(List.of());
    }

    public List<Certificate> authorities() {
        return trust.map(PemFile::certificates).orElse(List.of());
    }

    /** See {@link Pair#judgeable}. */
    public Credentials judgeable() {
        return new Credentials(pair.map(Pair::judgeable), trust);
    }

    /** What keeps etcd from loading these files. */
    public List<Defect> defects() {
        List<Defect> defects = new ArrayList<>(pair.map(Pair::defects).orElse(List.of()));
        trust.filter(PemFile::seen).ifPresent(file -> {
            if (file.certificates().isEmpty()) {
                defects.add(new Defect(
                        file.present() ? Defect.Kind.CHAIN : Defect.Kind.MISSING,
                        file.where(),
                        "This CA file cannot be used: " + file.certificateProblem() + ".",
                        "Put the PEM certificate of the CA there."));
            } else if (!file.otherBlocks().isEmpty()) {
                defects.add(new Defect(
                        Defect.Kind.CHAIN,
                        file.where(),
                        "This CA file holds a " + file.otherBlocks().get(0)
                                + ". etcd reads every block as a certificate and fails on it.",
                        "Keep only certificates in it."));
            }
        });
        return defects;
    }
}
