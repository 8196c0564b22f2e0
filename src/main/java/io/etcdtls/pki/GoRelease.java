package io.etcdtls.pki;

import java.util.List;

/** The Go release that built an etcd binary. It decides which certificates are accepted. */
public record GoRelease(int minor) {
    /** Assumed when the release is unknown, since the rules have only become stricter. */
    public static final GoRelease NEWEST = new GoRelease(99);

    /** Accepts whatever some release accepts. A probe uses it, and leaves the rules of each release to the audit. */
    public static final GoRelease LENIENT = new GoRelease(14);

    /** Whether the oldest and the newest release would judge this chain differently. */
    public static boolean mattersFor(List<Certificate> chain) {
        return chain.stream().limit(1).anyMatch(leaf -> leaf.names().isEmpty())
                || chain.stream()
                        .anyMatch(certificate -> !Algorithms.problem(certificate, false, NEWEST)
                                .equals(Algorithms.problem(certificate, false, new GoRelease(0))));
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
        return minor >= 23;
    }
}
