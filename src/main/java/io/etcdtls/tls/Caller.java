package io.etcdtls.tls;

import io.etcdtls.cluster.Url;

/** A kind of client on one of a member's client listeners. */
public record Caller(String member, Url listener, Kind kind) {
    public enum Kind {
        PLAINTEXT("that uses http"),
        TLS("that uses https"),
        AT_THE_OLD_ADDRESS("that dials a member at its old address"),
        WITHOUT_CERTIFICATE("that shows no certificate"),
        /** Its certificate is from a CA that the port trusts on one side of the change only. */
        CERTIFIED_BY_ONE_CA("whose certificate is from the CA that goes"),
        /** It trusts a CA, or pins a certificate, that vouches for the server on one side of the change only. */
        TRUSTING_ONE_CA("that trusts only what the servers show now"),
        WITH_OTHER_PROTOCOLS("that offers none of the TLS versions and cipher suites that stay"),
        WITH_OTHER_NAME("whose certificate has none of the allowed names"),
        /** It uses a metrics listener, which serves no keys and which no look or canary watches. */
        SCRAPER("that scrapes a metrics URL that goes");

        /** Completes "a client". */
        public final String clause;

        Kind(String clause) {
            this.clause = clause;
        }
    }

    /** A watch shows each client's scheme. TLS hides which certificate a client shows, and which CA it trusts. */
    public boolean visible() {
        return kind == Kind.PLAINTEXT || kind == Kind.TLS || kind == Kind.AT_THE_OLD_ADDRESS;
    }

    /** Whether the port stays and refuses its handshake, which etcd logs. */
    public boolean rejected() {
        return !visible() && kind != Kind.SCRAPER;
    }

    /** Whether it is lost to a TLS setting. Most clients outlive such a change, and only a handshake tells which. */
    public boolean lostToPolicy() {
        return kind == Kind.WITH_OTHER_PROTOCOLS || kind == Kind.WITH_OTHER_NAME;
    }
}
