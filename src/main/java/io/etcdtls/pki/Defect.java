package io.etcdtls.pki;

/** Something about a certificate file that etcd would not accept. */
public record Defect(Kind kind, String where, String message, String remedy) {
    public enum Kind {
        NAME,
        USAGE,
        CHAIN,
        VALIDITY,
        ALGORITHM,
        KEY,
        MISSING
    }
}
