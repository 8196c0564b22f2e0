package io.etcdtls.pki;

import io.etcdtls.cluster.Blob;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509CRLEntry;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** A revocation list as etcd reads it: serial numbers alone, whoever issued the list or the certificate. */
public record RevocationList(Set<BigInteger> serials) {
    public static final RevocationList NONE = new RevocationList(Set.of());

    public static RevocationList of(Stream<BigInteger> serials) {
        return new RevocationList(serials.collect(Collectors.toUnmodifiableSet()));
    }

    /** Empty unless the content is a list, in PEM or DER. */
    public static Optional<RevocationList> parse(Blob content) {
        return decode(content)
                .map(list -> of(Stream.ofNullable(list.getRevokedCertificates())
                        .<X509CRLEntry>flatMap(Set::stream)
                        .map(X509CRLEntry::getSerialNumber)));
    }

    /** Whether the content has the one form that every release reads. */
    public static boolean isDerVersion2(Blob content) {
        return content.text().startsWith("0")
                && decode(content).filter(list -> list.getVersion() == 2).isPresent();
    }

    private static Optional<X509CRL> decode(Blob content) {
        // Go takes a list for PEM only if nothing stands before the block, such as the text of "openssl crl -text".
        if (!content.text().startsWith("0") && !content.text().startsWith("-----BEGIN X509 CRL")) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable((X509CRL)
                    CertificateFactory.getInstance("X.509").generateCRL(new ByteArrayInputStream(content.bytes())));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    /**
     * As DER, version 2. etcd looks at no signature, issuer or date, so the list has stand-ins for those. It then takes
     * no CA's key, serves for two CAs at once, never expires, and has the same bytes whoever writes it.
     */
    public Blob encoded() {
        AlgorithmIdentifier algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
        Time date = new Time(Date.from(Instant.EPOCH));
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(algorithm);
        list.setIssuer(new X500Name("CN=etcdtls"));
        list.setThisUpdate(date);
        serials.stream().sorted().forEach(serial -> list.addCRLEntry(new ASN1Integer(serial), date, 0));
        try {
            return Blob.of(new DERSequence(
                            new ASN1Encodable[] {list.generateTBSCertList(), algorithm, new DERBitString(new byte[1])})
                    .getEncoded());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public RevocationList plus(RevocationList other) {
        return of(Stream.concat(serials.stream(), other.serials.stream()));
    }

    public boolean isEmpty() {
        return serials.isEmpty();
    }

    public boolean has(Certificate certificate) {
        return serials.contains(certificate.holder().getSerialNumber());
    }

    /** The first listed serial number in a chain, in hex. etcd looks at every certificate that a caller shows. */
    public Optional<String> listed(Pair pair) {
        return pair.chain().stream()
                .filter(this::has)
                .map(certificate -> certificate.holder().getSerialNumber().toString(16))
                .findFirst();
    }
}
