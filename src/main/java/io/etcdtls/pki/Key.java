package io.etcdtls.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Blob;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.util.PublicKeyFactory;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;

/** A private key, from PKCS#1, SEC1 or PKCS#8. */
public final class Key {
    // A host's key file is parsed anew for each question, and signing is slow. The digest stands for the key.
    private static final Map<Map.Entry<String, Certificate>, Boolean> MATCHES = new ConcurrentHashMap<>();

    private final Supplier<PrivateKey> key;
    private final Predicate<Certificate> belongsTo;
    private final boolean forSigning;

    public Key(PrivateKey key) {
        this.key = () -> key;
        this.belongsTo = certificate -> MATCHES.computeIfAbsent(
                Map.entry(Blob.of(pem()).sha256(), certificate),
                unused -> key instanceof java.security.interfaces.ECPrivateKey curveKey
                        ? yields(curveKey.getS(), certificate)
                        : signsFor(certificate));
        this.forSigning = true;
    }

    private Key(Supplier<PrivateKey> key, Predicate<Certificate> belongsTo, boolean forSigning) {
        this.key = key;
        this.belongsTo = belongsTo;
        this.forSigning = forSigning;
    }

    /**
     * A key under a passphrase. It passes for its owner's until it is used, so looking at a folder takes no passphrase.
     *
     * @param open gives the key once it has proved to be the owner's, or fails
     */
    static Key locked(Optional<Certificate> owner, boolean forSigning, Supplier<Key> open) {
        return new Key(
                () -> open.get().toJava(), other -> owner.filter(other::sameKey).isPresent(), forSigning);
    }

    /** False for a locked key in a command that only looks, and so has no passphrase. */
    boolean isForSigning() {
        return forSigning;
    }

    /** Like Go, this goes by the content and not by the PEM label. */
    static Key parse(byte[] der) throws IOException {
        try {
            PrivateKeyInfo info = toPkcs8(der);
            ASN1ObjectIdentifier algorithm = info.getPrivateKeyAlgorithm().getAlgorithm();
            String name = Map.of(
                            PKCSObjectIdentifiers.rsaEncryption,
                            "RSA",
                            X9ObjectIdentifiers.id_ecPublicKey,
                            "EC",
                            EdECObjectIdentifiers.id_Ed25519,
                            "Ed25519")
                    .get(algorithm);
            if (name == null) {
                throw new IOException("its algorithm is none of RSA, ECDSA and Ed25519");
            }
            return new Key(KeyFactory.getInstance(name).generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded())));
        } catch (GeneralSecurityException | RuntimeException e) {
            throw new IOException("its key is damaged or of a kind that Go does not read");
        }
    }

    private static PrivateKeyInfo toPkcs8(byte[] der) throws IOException {
        ASN1Sequence fields = ASN1Sequence.getInstance(der);
        if (fields.getObjectAt(1) instanceof ASN1Integer) {
            return new PrivateKeyInfo(
                    new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                    RSAPrivateKey.getInstance(fields));
        }
        if (fields.getObjectAt(1) instanceof ASN1OctetString) {
            ECPrivateKey curveKey = ECPrivateKey.getInstance(fields);
            return new PrivateKeyInfo(
                    new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, curveKey.getParametersObject()),
                    curveKey);
        }
        return PrivateKeyInfo.getInstance(fields);
    }

    /** Proved from the secret itself, because a key file need not hold its public half. */
    public boolean matches(Certificate certificate) {
        return belongsTo.test(certificate);
    }

    /** Go's own test for a key on a curve. It takes a fraction of the time of a signature and its check. */
    private boolean yields(BigInteger secret, Certificate certificate) {
        try {
            return PublicKeyFactory.createKey(certificate.holder().getSubjectPublicKeyInfo())
                            instanceof ECPublicKeyParameters own
                    && PrivateKeyInfo.getInstance(toJava().getEncoded())
                            .getPrivateKeyAlgorithm()
                            .equals(certificate
                                    .holder()
                                    .getSubjectPublicKeyInfo()
                                    .getAlgorithm())
                    && new FixedPointCombMultiplier()
                            .multiply(own.getParameters().getG(), secret)
                            .equals(own.getQ());
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    private boolean signsFor(Certificate certificate) {
        try {
            Signature signature = Signature.getInstance(signatureAlgorithm());
            byte[] message = "etcdtls key match".getBytes(UTF_8);
            signature.initSign(toJava());
            signature.update(message);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.toJava().getPublicKey());
            signature.update(message);
            return signature.verify(signed);
        } catch (GeneralSecurityException | RuntimeException e) {
            return false;
        }
    }

    public boolean isRsa() {
        return toJava().getAlgorithm().equals("RSA");
    }

    public boolean isEcdsa() {
        return toJava().getAlgorithm().equals("EC");
    }

    String signatureAlgorithm() {
        return switch (toJava().getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            default -> "Ed25519";
        };
    }

    PrivateKey toJava() {
        return key.get();
    }

    public String pem() {
        return PemFile.encode("PRIVATE KEY", toJava().getEncoded());
    }
}
