package io.etcdtls.lab;

import java.nio.file.Path;
import java.time.Duration;

/** Certificate folders for three members in which only m2 is unusual, each with the verdict that it deserves. */
public enum CertificateCase {
    PLAIN("ok"),
    RSA_PKCS1("ok"),
    NO_USAGE_EXTENSION("ok"),
    INTERMEDIATE_IN_LEAF_FILE("ok"),
    ED25519("ok"),
    SEC1_WITH_PARAMETERS("ok"),
    P384("ok"),
    PSS("ok"),
    SERVER_ONLY("cert-usage"),
    CLIENT_ONLY("cert-usage"),
    INTERMEDIATE_SERVER_ONLY("cert-usage"),
    NAME_ONLY("cert-san"),
    IP_AS_DNS("cert-san"),
    COMMON_NAME_ONLY("cert-san"),
    COPY_OF_M1("cert-san"),
    EXPIRED("cert-validity"),
    NOT_YET_VALID("cert-validity"),
    EXPIRED_INTERMEDIATE("cert-validity"),
    SAME_NAME_CA("cert-chain"),
    NO_INTERMEDIATE("cert-chain"),
    INTERMEDIATE_NOT_A_CA("cert-chain"),
    ADDRESS_EXCLUDED("cert-chain"),
    PATH_TOO_LONG("cert-chain"),
    VERSION_1_ISSUER("cert-chain"),
    URI_NOT_PERMITTED("cert-chain"),
    SHA1("cert-algorithm"),
    PSS_ODD_SALT("cert-algorithm"),
    DIRECTORY_CONSTRAINT("cert-algorithm"),
    SECP256K1("cert-algorithm"),
    UNKNOWN_CRITICAL_EXTENSION("cert-algorithm"),
    KEY_MISMATCH("cert-key"),
    KEY_IS_A_CERTIFICATE("cert-key"),
    ENCRYPTED_KEY("cert-key"),
    DER_KEY("cert-key");

    private final String expected;

    CertificateCase(String expected) {
        this.expected = expected;
    }

    /** The id of the error that an audit must give for m2, or "ok". */
    public String expected() {
        return expected;
    }

    public OpensslPki build(Path folder) {
        OpensslPki pki = OpensslPki.sound(folder, 3);
        CertificateRequest m2 = pki.member(2);
        CertificateRequest mid = pki.intermediate("mid");
        return switch (this) {
            case PLAIN -> pki;
            case RSA_PKCS1 -> m2.key(KeyKind.RSA_2048).issue().convertKey("m2", "rsa", "-traditional");
            case NO_USAGE_EXTENSION -> m2.without("extendedKeyUsage").issue();
            case INTERMEDIATE_IN_LEAF_FILE -> through(mid);
            case ED25519 -> m2.key(KeyKind.ED25519).issue();
            case SEC1_WITH_PARAMETERS -> withParameters(pki.convertKey("m2", "ec"));
            case P384 -> m2.key(KeyKind.P384).issue();
            case PSS -> through(mid.key(KeyKind.RSA_2048), m2.pss("digest"));
            case SERVER_ONLY -> m2.usage("serverAuth").issue();
            case CLIENT_ONLY -> m2.usage("clientAuth").issue();
            case INTERMEDIATE_SERVER_ONLY -> through(mid.usage("serverAuth"));
            case NAME_ONLY -> m2.names("DNS:m2").issue();
            case IP_AS_DNS -> m2.names("DNS:" + Host.address(2), "DNS:m2").issue();
            case COMMON_NAME_ONLY -> m2.without("subjectAltName").issue();
            case COPY_OF_M1 -> pki.copy("m1.pem", "m2.pem").copy("m1-key.pem", "m2-key.pem");
            case EXPIRED -> m2.valid(Duration.ofDays(-2), Duration.ofDays(-1)).issue();
            case NOT_YET_VALID ->
                m2.valid(Duration.ofDays(1), Duration.ofDays(365)).issue();
            case EXPIRED_INTERMEDIATE -> through(mid.valid(Duration.ofDays(-2), Duration.ofDays(-1)));
            case SAME_NAME_CA ->
                pki.root("other").issue().member(2).issuer("other").issue().remove("other");
            case NO_INTERMEDIATE -> mid.issue().member(2).issuer("mid").issue().remove("mid");
            case INTERMEDIATE_NOT_A_CA -> through(mid.extension("basicConstraints", "critical,CA:FALSE"));
            case ADDRESS_EXCLUDED ->
                through(mid.extension("nameConstraints", "critical,excluded;IP:10.77.0.0/255.255.255.0"));
            case PATH_TOO_LONG -> {
                pki.intermediate("top")
                        .extension("basicConstraints", "critical,CA:TRUE,pathlen:0")
                        .issue();
                yield through(mid.issuer("top")).append("m2", "top").remove("top");
            }
            case VERSION_1_ISSUER -> through(mid.version1());
            case URI_NOT_PERMITTED ->
                through(
                        mid.extension("nameConstraints", "critical,permitted;URI:.example.org"),
                        m2.names("DNS:m2", "IP:" + Host.address(2), "URI:spiffe://example.com/m2"));
            case PSS_ODD_SALT -> through(mid.key(KeyKind.RSA_2048), m2.pss("20"));
            case DIRECTORY_CONSTRAINT ->
                through(mid.extension("nameConstraints", "critical,permitted;dirName:name\n[name]\nCN = m2"));
            case SHA1 -> m2.digest("sha1").issue();
            case SECP256K1 -> m2.key(KeyKind.SECP256K1).issue();
            case UNKNOWN_CRITICAL_EXTENSION ->
                m2.extension("1.3.6.1.4.1.32473.1", "critical,ASN1:NULL").issue();
            case KEY_MISMATCH ->
                pki.leaf("other").issue().copy("other-key.pem", "m2-key.pem").remove("other");
            case KEY_IS_A_CERTIFICATE -> pki.copy("m2.pem", "m2-key.pem");
            case ENCRYPTED_KEY -> pki.convertKey("m2", "pkey", "-aes256", "-passout", "pass:lab-passphrase");
            case DER_KEY -> pki.convertKey("m2", "pkey", "-outform", "DER");
        };
    }

    private static OpensslPki through(CertificateRequest mid) {
        return signed(mid.issue().member(2));
    }

    private static OpensslPki through(CertificateRequest mid, CertificateRequest m2) {
        mid.issue();
        return signed(m2);
    }

    private static OpensslPki signed(CertificateRequest m2) {
        return m2.issuer("mid").issue().append("m2", "mid").remove("mid");
    }

    /** As "openssl ecparam -genkey" writes a key. */
    private static OpensslPki withParameters(OpensslPki pki) {
        Io.write(pki.key("m2"), pki.openssl("ecparam", "-name", "prime256v1") + Io.read(pki.key("m2")));
        return pki;
    }
}
