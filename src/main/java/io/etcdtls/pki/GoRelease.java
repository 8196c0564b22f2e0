package io.etcdtls.pki;

/** The Go release that built an etcd binary. It decides which certificates are accepted. */
public record GoRelease(int minor) {
    /** Assumed when the release is unknown, since the rules have only become stricter. */
    public static final GoRelease NEWEST = new GoRelease(99);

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
