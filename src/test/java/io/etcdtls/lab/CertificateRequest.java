package io.etcdtls.lab;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One certificate to issue, or to issue again, with a new key. Values are in OpenSSL's notation. */
public final class CertificateRequest {
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("yyyyMMddHHmmss'Z'").withZone(ZoneOffset.UTC);

    // "openssl ca" is the only command of OpenSSL 3.0 that takes a start date.
    private static final String CONFIG = """
            [ca]
            default_ca = lab
            [lab]
            database = .issuing/index
            new_certs_dir = .issuing
            rand_serial = yes
            policy = policy
            x509_extensions = extensions
            [policy]
            commonName = supplied
            [extensions]
            subjectKeyIdentifier = hash
            """;

    private final OpensslPki pki;
    private final String name;
    private final Map<String, String> extensions = new LinkedHashMap<>();
    private String commonName;
    private String issuer = "ca";
    private KeyKind key = KeyKind.P256;
    private String digest = "sha256";
    private List<String> padding = List.of();
    private boolean version1;
    private Instant notBefore = Instant.now().minus(Duration.ofHours(1));
    private Instant notAfter = Instant.now().plus(Duration.ofDays(365));

    CertificateRequest(OpensslPki pki, String name) {
        this.pki = pki;
        this.name = name;
        this.commonName = name;
    }

    public CertificateRequest commonName(String value) {
        commonName = value;
        return this;
    }

    public CertificateRequest extension(String extension, String value) {
        extensions.put(extension, value);
        return this;
    }

    public CertificateRequest without(String extension) {
        extensions.remove(extension);
        return this;
    }

    public CertificateRequest usage(String usages) {
        return extension("extendedKeyUsage", usages);
    }

    public CertificateRequest names(String... names) {
        return extension("subjectAltName", String.join(",", names));
    }

    /** Names the pair in the folder that signs. */
    public CertificateRequest issuer(String pair) {
        issuer = pair;
        return this;
    }

    public CertificateRequest key(KeyKind kind) {
        key = kind;
        return this;
    }

    public CertificateRequest digest(String algorithm) {
        digest = algorithm;
        return this;
    }

    /** Has an RSA issuer sign with PSS. The salt is a number of bytes, or "digest". */
    public CertificateRequest pss(String salt) {
        padding = List.of("-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:" + salt);
        return this;
    }

    /** Leaves every extension out, so that OpenSSL 3.0 writes version 1. */
    public CertificateRequest version1() {
        version1 = true;
        return this;
    }

    public CertificateRequest valid(Instant from, Instant until) {
        notBefore = from;
        notAfter = until;
        return this;
    }

    /** Dates counted from now; negative is the past. */
    public CertificateRequest valid(Duration from, Duration until) {
        Instant now = Instant.now();
        return valid(now.plus(from), now.plus(until));
    }

    /** Writes NAME.pem and NAME-key.pem. */
    public OpensslPki issue() {
        Path scratch = pki.folder().resolve(".issuing");
        StringBuilder config =
                new StringBuilder(version1 ? CONFIG.replace("x509_extensions = extensions", "") : CONFIG);
        extensions.forEach((extension, value) ->
                config.append(extension).append(" = ").append(value).append('\n'));
        try {
            Io.write(scratch.resolve("config"), config.toString());
            Io.write(scratch.resolve("index"), "");
            key.generate(pki, name);
            pki.openssl(
                    "req",
                    "-new",
                    "-key",
                    pki.key(name).toString(),
                    "-subj",
                    "/CN=" + commonName,
                    "-out",
                    ".issuing/csr");
            pki.openssl(signing().toArray(String[]::new));
        } finally {
            Command.must("rm", "-rf", scratch.toString());
        }
        return pki;
    }

    private List<String> signing() {
        List<String> args = new ArrayList<>(List.of("ca", "-batch", "-notext", "-config", ".issuing/config"));
        args.addAll(
                issuer.equals(name)
                        ? List.of("-selfsign")
                        : List.of("-cert", pki.cert(issuer).toString()));
        args.addAll(List.of("-keyfile", pki.key(issuer).toString(), "-md", digest));
        args.addAll(padding);
        args.addAll(List.of("-startdate", DATE.format(notBefore), "-enddate", DATE.format(notAfter)));
        args.addAll(List.of("-in", ".issuing/csr", "-out", pki.cert(name).toString()));
        return args;
    }
}
