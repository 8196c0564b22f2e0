package io.etcdtls.pki;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Compares lists of CAs. A CA is known by its key, not by its name. */
public final class Authorities {
    private Authorities() {}

    public static List<Certificate> without(List<Certificate> these, List<Certificate> those) {
        return these.stream()
                .filter(one -> those.stream().noneMatch(one::sameKey))
                .toList();
    }

    /** A CA that was renewed with its own key counts as lacking too, or etcd would keep the old dates. */
    public static boolean lacksAny(List<Certificate> present, List<Certificate> wanted) {
        return wanted.stream()
                .anyMatch(one -> present.stream()
                        .noneMatch(have -> have.sameKey(one)
                                && have.subject().equals(one.subject())
                                && !have.notAfter().isBefore(one.notAfter())));
    }

    public static List<Certificate> union(List<Certificate> first, List<Certificate> then) {
        return Stream.concat(first.stream(), then.stream()).distinct().toList();
    }

    /** Whether the chain leads to one of them by its signatures. Dates, names and usages are for the audit to judge. */
    public static boolean vouchFor(List<Certificate> authorities, List<Certificate> chain) {
        return !new Verifier(authorities, Instant.EPOCH, GoRelease.LENIENT)
                .paths(chain)
                .isEmpty();
    }
}
