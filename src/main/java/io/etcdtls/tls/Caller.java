package io.etcdtls.tls;

import io.etcdtls.cluster.Url;

/** A kind of client on one of a member's client listeners. */
public record Caller(String member, Url listener, Kind kind) {
    public enum Kind {
        PLAINTEXT("that uses http"),
        TLS("that uses https"),
        WITHOUT_CERTIFICATE("that shows no certificate"),
        /** Its certificate is from a CA that the port trusts on one side of the change only. */
        CERTIFIED_BY_ONE_CA("whose certificate is from the CA that goes"),
        /** It trusts a CA, or pins a certificate, that vouches for the server on one side of the change only. */
        TRUSTING_ONE_CA("that trusts only what the servers show now");

        /** Completes "a client". */
        public final String clause;

        Kind(String clause) {
            this.clause = clause;
        }
    }

    /** A watch shows each client's scheme. TLS hides which certificate a client shows, and which CA it trusts. */
    public boolean visible() {
        return kind == Kind.PLAINTEXT || kind == Kind.TLS;
    }
}
