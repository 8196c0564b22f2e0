package io.etcdtls.pki;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import java.util.List;
import java.util.Optional;

/**
 * The Go release that built an etcd binary. It decides which certificates are accepted.
 *
 * @param strictSerials whether etcd's go.mod turns on the refusal of negative serial numbers
 */
public record GoRelease(int minor, boolean strictSerials) {
    /** Assumed when the release is unknown. */
    public static final GoRelease NEWEST = new GoRelease(99, true);

    /** Accepts whatever some release accepts. A probe uses it, and leaves the rules of each release to the audit. */
    public static final GoRelease LENIENT = new GoRelease(14, false);

    /** Whether releases would judge these certificates differently. The first is a leaf. */
    public static boolean mattersFor(List<Certificate> certificates) {
        return certificates.stream().limit(1).anyMatch(leaf -> leaf.names().isEmpty())
                || certificates.stream()
                        .anyMatch(certificate -> !Algorithms.problem(certificate, false, NEWEST)
                                        .equals(Algorithms.problem(certificate, false, new GoRelease(0, false)))
                                || certificate.constrainsPolicies());
    }

    /** This release, as it behaves in that etcd. */
    public GoRelease in(Optional<Version> etcd) {
        return new GoRelease(
                minor,
                etcd.map(version -> version.latest().has(Feature.REFUSES_NEGATIVE_SERIALS))
                        .orElse(strictSerials));
    }

    boolean readsEd25519() {
        return minor >= 13;
    }

    boolean fallsBackToCommonName() {
        return minor < 15;
    }

    boolean refusesSha1() {
        return minor >= 18;
    }

    boolean refusesNegativeSerials() {
        return minor >= 23 && strictSerials;
    }

    /** Key identifiers and the authority's access information, which RFC 5280 says are never critical. */
    boolean refusesCriticalHints() {
        return minor >= 23;
    }

    boolean checksPolicies() {
        return minor >= 24;
    }

    /** Earlier releases hold only the leaf's names to a CA's constraints. */
    boolean constrainsIntermediates() {
        return minor >= 19;
    }

    boolean refusesNamesOutsideAscii() {
        return minor >= 16;
    }
}
