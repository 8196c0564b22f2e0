package io.etcdtls.pki;

import io.etcdtls.cluster.Blob;
import java.io.ByteArrayInputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509CRLEntry;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A revocation list as etcd reads it: serial numbers alone, whoever issued the list or the certificate. */
public record RevocationList(Set<BigInteger> serials) {
    /** Empty unless the content is a list, in PEM or DER. */
    public static Optional<RevocationList> parse(Blob content) {
        try {
            X509CRL list = (X509CRL)
                    CertificateFactory.getInstance("X.509").generateCRL(new ByteArrayInputStream(content.bytes()));
            return Optional.of(new RevocationList(Stream.ofNullable(list.getRevokedCertificates())
                    .<X509CRLEntry>flatMap(Set::stream)
                    .map(X509CRLEntry::getSerialNumber)
                    .collect(Collectors.toUnmodifiableSet())));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    /** The first listed serial number in a chain, in hex. etcd looks at every certificate that a caller shows. */
    public Optional<String> listed(Pair pair) {
        return pair.chain().stream()
                .map(certificate -> certificate.holder().getSerialNumber())
                .filter(serials::contains)
                .map(serial -> serial.toString(16))
                .findFirst();
    }
}
