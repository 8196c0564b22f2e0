package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.Set;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.operator.DefaultAlgorithmNameFinder;

/** The keys, signatures and extensions that Go refuses. */
final class Algorithms {
    private static final Set<Object> CURVES =
            Set.of(SECObjectIdentifiers.secp256r1, SECObjectIdentifiers.secp384r1, SECObjectIdentifiers.secp521r1);
    private static final Set<Object> UNDERSTOOD = Set.of(
            Extension.keyUsage,
            Extension.basicConstraints,
            Extension.subjectAlternativeName,
            Extension.nameConstraints,
            Extension.extendedKeyUsage,
            Extension.certificatePolicies,
            Extension.cRLDistributionPoints,
            Extension.policyConstraints,
            Extension.policyMappings,
            Extension.inhibitAnyPolicy);

    private Algorithms() {}

    /** A trust anchor's own signature is never checked, so its digest does not matter. */
    static Optional<String> problem(Certificate certificate, boolean anchor, GoRelease go) {
        return keyProblem(certificate, go)
                .or(() -> anchor ? Optional.empty() : signatureProblem(certificate, go))
                .or(() -> {
                    if (certificate.holder().getSerialNumber().signum() < 0 && go.refusesNegativeSerials()) {
                        return Optional.of("has a negative serial number");
                    }
                    Set<?> critical = certificate.holder().getCriticalExtensionOIDs();
                    return critical.stream()
                            .filter(id -> !UNDERSTOOD.contains(id))
                            .findFirst()
                            .map(id -> "marks the extension " + id + " as critical");
                });
    }

    static Optional<String> keyProblem(Certificate certificate, GoRelease go) {
        SubjectPublicKeyInfo key = certificate.holder().getSubjectPublicKeyInfo();
        Object algorithm = key.getAlgorithm().getAlgorithm();
        if (algorithm.equals(PKCSObjectIdentifiers.rsaEncryption)) {
            try {
                int bits = RSAPublicKey.getInstance(key.parsePublicKey())
                        .getModulus()
                        .bitLength();
                return bits < 1024 || bits > 8192
                        ? Optional.of("has an RSA key of " + bits + " bits")
                        : Optional.empty();
            } catch (IOException | RuntimeException e) {
                return Optional.of("has a damaged RSA key");
            }
        }
        if (algorithm.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
            Object curve = key.getAlgorithm().getParameters();
            return curve != null && CURVES.contains(curve)
                    ? Optional.empty()
                    : Optional.of("has a key that is not on a curve named P-256, P-384 or P-521");
        }
        return algorithm.equals(EdECObjectIdentifiers.id_Ed25519) && go.readsEd25519()
                ? Optional.empty()
                : Optional.of(
                        "has a key of type " + new DefaultAlgorithmNameFinder().getAlgorithmName(key.getAlgorithm()));
    }

    private static Optional<String> signatureProblem(Certificate certificate, GoRelease go) {
        String name;
        try {
            name = certificate.toJava().getSigAlgName();
        } catch (CertificateException e) {
            return Optional.of("is malformed (" + Failure.reason(e) + ")");
        }
        boolean accepted = name.matches("SHA(256|384|512)with(RSA|ECDSA)|RSASSA-PSS|Ed25519")
                || (name.matches("SHA1with(RSA|ECDSA)") && !go.refusesSha1());
        return accepted ? Optional.empty() : Optional.of("is signed with " + name);
    }
}
