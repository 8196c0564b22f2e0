package io.etcdtls.pki;

import org.bouncycastle.asn1.x509.KeyPurposeId;

/** The two extended key usages that TLS checks. */
public enum Usage {
    SERVER("serverAuth"),
    CLIENT("clientAuth");

    private final String label;

    Usage(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    KeyPurposeId purpose() {
        return this == SERVER ? KeyPurposeId.id_kp_serverAuth : KeyPurposeId.id_kp_clientAuth;
    }
}
