package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.pkcs.RSASSAPSSparams;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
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
            Extension.cRLDistributionPoints);
    private static final Set<Object> POLICIES =
            Set.of(Extension.policyConstraints, Extension.policyMappings, Extension.inhibitAnyPolicy);
    private static final Set<Object> HINTS =
            Set.of(Extension.subjectKeyIdentifier, Extension.authorityKeyIdentifier, Extension.authorityInfoAccess);
    private static final Map<Object, Integer> PSS_SALT_BYTES = Map.of(
            NISTObjectIdentifiers.id_sha256,
            32,
            NISTObjectIdentifiers.id_sha384,
            48,
            NISTObjectIdentifiers.id_sha512,
            64);

    private Algorithms() {}

    /** A trust anchor's own signature is never checked, so its digest does not matter. */
    static Optional<String> problem(Certificate certificate, boolean anchor, GoRelease go) {
        return keyProblem(certificate, go)
                .or(() -> anchor ? Optional.empty() : signatureProblem(certificate, go))
                .or(() -> unparsable(certificate, go))
                .or(() -> unhandled(certificate, go));
    }

    /** What keeps Go from reading a certificate at all. That ends a handshake, or etcd's start, even if no path needs it. */
    static Optional<String> unparsable(Certificate certificate, GoRelease go) {
        X509CertificateHolder holder = certificate.holder();
        if (holder.getSerialNumber().signum() < 0 && go.refusesNegativeSerials()) {
            return Optional.of("has a negative serial number");
        }
        SubjectPublicKeyInfo key = holder.getSubjectPublicKeyInfo();
        if (key.getAlgorithm().getAlgorithm().equals(X9ObjectIdentifiers.id_ecPublicKey)
                && !SECObjectIdentifiers.secp224r1.equals(key.getAlgorithm().getParameters())) {
            Optional<String> curve = keyProblem(certificate, go);
            if (curve.isPresent()) {
                return curve;
            }
        }
        return critical(certificate)
                .filter(id -> go.refusesCriticalHints() && HINTS.contains(id))
                .findFirst()
                .map(Algorithms::marks)
                .or(() -> NameLimits.malformed(certificate, go));
    }

    private static Optional<String> unhandled(Certificate certificate, GoRelease go) {
        return critical(certificate)
                .filter(id -> !UNDERSTOOD.contains(id)
                        && !HINTS.contains(id)
                        && !(go.checksPolicies() && POLICIES.contains(id)))
                .findFirst()
                .map(Algorithms::marks)
                .or(() -> NameLimits.unhandled(certificate));
    }

    private static Stream<?> critical(Certificate certificate) {
        Set<?> critical = certificate.holder().getCriticalExtensionOIDs();
        return critical.stream();
    }

    private static String marks(Object extension) {
        return "marks the extension " + extension + " as critical";
    }

    /** Go knows three parameter sets: one SHA-2 digest throughout, and a salt as long as it. */
    private static Optional<String> pssProblem(Certificate certificate) {
        RSASSAPSSparams pss = RSASSAPSSparams.getInstance(
                certificate.holder().getSignatureAlgorithm().getParameters());
        if (pss == null) {
            return Optional.of("is signed with RSA-PSS without parameters");
        }
        Object digest = pss.getHashAlgorithm().getAlgorithm();
        Integer salt = PSS_SALT_BYTES.get(digest);
        if (salt == null
                || !digest.equals(AlgorithmIdentifier.getInstance(
                                pss.getMaskGenAlgorithm().getParameters())
                        .getAlgorithm())) {
            return Optional.of(
                    "is signed with RSA-PSS that does not use one of SHA-256, SHA-384 and SHA-512 throughout");
        }
        return pss.getSaltLength().intValue() == salt
                ? Optional.empty()
                : Optional.of(
                        "is signed with RSA-PSS and a salt of " + pss.getSaltLength() + " bytes in place of " + salt);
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
            byte[] point = key.getPublicKeyData().getBytes();
            if (point.length > 0 && point[0] != 4) {
                return Optional.of("has its key in compressed form");
            }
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
        if (name.equals("RSASSA-PSS")) {
            return pssProblem(certificate);
        }
        boolean accepted = name.matches("SHA(256|384|512)with(RSA|ECDSA)|Ed25519")
                || (name.matches("SHA1with(RSA|ECDSA)") && !go.refusesSha1());
        return accepted ? Optional.empty() : Optional.of("is signed with " + name);
    }
}
