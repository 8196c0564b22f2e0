package io.etcdtls.pki;

import static java.util.stream.Collectors.joining;

import com.google.common.net.InetAddresses;
import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PolicyConstraints;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.cert.CertException;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.operator.DefaultDigestAlgorithmIdentifierFinder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcECContentVerifierProviderBuilder;
import org.jspecify.annotations.Nullable;

/** One X.509 certificate. Every extension that matters is parsed here, so a malformed one fails early. */
public final class Certificate {
    private static final Map<Blob, Certificate> KNOWN = new ConcurrentHashMap<>();

    private final Blob der;
    private final X509CertificateHolder holder;
    private final List<String> dnsNames = new ArrayList<>();
    private final List<String> addresses = new ArrayList<>();
    private final Instant notBefore;
    private final Instant notAfter;
    private final String subject;
    private final String issuer;
    private final @Nullable ExtendedKeyUsage usages;
    private final @Nullable BasicConstraints constraints;
    private final @Nullable KeyUsage keyUsage;
    private final @Nullable NameConstraints nameConstraints;
    private final boolean requiresPolicy;
    private final Map<Certificate, Boolean> signers = new ConcurrentHashMap<>();

    public Certificate(byte[] encoded) throws IOException {
        try {
            der = Blob.of(encoded);
            holder = new X509CertificateHolder(encoded);
            notBefore = instant(holder.toASN1Structure().getStartDate());
            notAfter = instant(holder.toASN1Structure().getEndDate());
            subject = holder.getSubject().toString();
            issuer = holder.getIssuer().toString();
            usages = ExtendedKeyUsage.fromExtensions(holder.getExtensions());
            constraints = BasicConstraints.fromExtensions(holder.getExtensions());
            keyUsage = KeyUsage.fromExtensions(holder.getExtensions());
            Extension limits = holder.getExtension(Extension.nameConstraints);
            nameConstraints = limits == null ? null : NameConstraints.getInstance(limits.getParsedValue());
            requiresPolicy = PolicyConstraints.fromExtensions(holder.getExtensions()) != null;
            readNames(holder.getExtensions(), dnsNames, addresses);
        } catch (RuntimeException e) {
            // BouncyCastle reports malformed ASN.1 with assorted unchecked exceptions.
            throw new IOException(Failure.reason(e), e);
        }
    }

    /** Adds the subject alternative names of a certificate or a request to the lists. */
    static void readNames(@Nullable Extensions extensions, List<String> dnsNames, List<String> addresses)
            throws IOException {
        GeneralNames names = GeneralNames.fromExtensions(extensions, Extension.subjectAlternativeName);
        for (GeneralName name : names == null ? new GeneralName[0] : names.getNames()) {
            if (name.getTagNo() == GeneralName.dNSName) {
                dnsNames.add(((ASN1String) name.getName()).getString());
            } else if (name.getTagNo() == GeneralName.iPAddress) {
                addresses.add(InetAddresses.toAddrString(InetAddress.getByAddress(
                        ASN1OctetString.getInstance(name.getName()).getOctets())));
            }
        }
    }

    /** One value for one encoding, so that a signature is checked once and not at every gate. */
    static Certificate of(byte[] encoded) throws IOException {
        Blob der = Blob.of(encoded);
        Certificate certificate = KNOWN.get(der);
        if (certificate == null) {
            certificate = new Certificate(encoded);
            KNOWN.put(der, certificate);
        }
        return certificate;
    }

    /** BouncyCastle's own conversion loads every locale, which is slow. It is left the forms that RFC 5280 forbids. */
    private static Instant instant(Time time) {
        String text = time.getTime();
        return text.matches("\\d{14}GMT\\+00:00")
                ? Instant.parse(text.replaceFirst("(....)(..)(..)(..)(..)(..).*", "$1-$2-$3T$4:$5:$6Z"))
                : time.getDate().toInstant();
    }

    public String subject() {
        return subject;
    }

    public String issuer() {
        return issuer;
    }

    public String commonName() {
        return part(holder.getSubject(), BCStyle.CN);
    }

    /** The subject's OU. In what {@link Issuer} makes, it is the profile's name. */
    String unit() {
        return part(holder.getSubject(), BCStyle.OU);
    }

    static String part(X500Name name, ASN1ObjectIdentifier type) {
        // Go takes the last one, also where it shares a part of the name with other attributes.
        return Arrays.stream(name.getRDNs(type))
                .flatMap(part -> Arrays.stream(part.getTypesAndValues()))
                .filter(attribute -> attribute.getType().equals(type))
                .reduce((earlier, later) -> later)
                .map(attribute -> attribute.getValue().toString())
                .orElse("");
    }

    /** How many bytes its subject takes in a handshake. */
    public int subjectLength() {
        try {
            return holder.getSubject().getEncoded().length;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Instant notBefore() {
        return notBefore;
    }

    public Instant notAfter() {
        return notAfter;
    }

    public List<String> dnsNames() {
        return List.copyOf(dnsNames);
    }

    public List<String> addresses() {
        return List.copyOf(addresses);
    }

    public List<String> names() {
        return Stream.concat(dnsNames.stream(), addresses.stream()).toList();
    }

    /** The SANs in OpenSSL's notation, which shows an address entered as a DNS name for what it is. */
    public String describeNames() {
        return names().isEmpty()
                ? "no SAN"
                : Stream.concat(
                                dnsNames.stream().map(name -> "DNS:" + name),
                                addresses.stream().map(address -> "IP:" + address))
                        .collect(joining(", "));
    }

    /** Go's rule: an address needs an IP SAN, a wildcard stands for one label, and the common name never counts. */
    public boolean isFor(String host) {
        String wanted = Addresses.canonical(host);
        if (Addresses.literal(host).isPresent()) {
            return addresses.contains(wanted);
        }
        return dnsNames.stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .anyMatch(name -> name.equals(wanted)
                        || (wanted.indexOf('.') > 0 && name.equals("*" + wanted.substring(wanted.indexOf('.')))));
    }

    public boolean allows(Usage usage) {
        return usages == null
                || usages.size() == 0
                || usages.hasKeyPurposeId(usage.purpose())
                || usages.hasKeyPurposeId(KeyPurposeId.anyExtendedKeyUsage);
    }

    public boolean maySign() {
        boolean authority = constraints == null ? holder.getVersionNumber() < 3 : constraints.isCA();
        return authority && (keyUsage == null || keyUsage.hasUsages(KeyUsage.keyCertSign));
    }

    /** Go lets a certificate without extensions sign only if it is itself trusted. */
    boolean mayBeIntermediate() {
        return constraints != null && maySign();
    }

    boolean constrainsPolicies() {
        return requiresPolicy;
    }

    public boolean selfIssued() {
        return namesAsIssuer(this);
    }

    /** CAs are compared by key: two of them may share a name, and a renewed one keeps its key. */
    public boolean sameKey(Certificate other) {
        return holder.getSubjectPublicKeyInfo().equals(other.holder.getSubjectPublicKeyInfo());
    }

    /** Go compares the encoded names, so the same text in another string type is another name. */
    boolean namesAsIssuer(Certificate parent) {
        return holder.getIssuer()
                .toASN1Primitive()
                .equals(parent.holder.getSubject().toASN1Primitive());
    }

    boolean signedBy(Certificate parent) {
        return namesAsIssuer(parent) && signers.computeIfAbsent(parent, this::verify);
    }

    /** A dry run's stand-in passes as signed in this process only, so one that reached a disk would pass nowhere. */
    void assumeSignedBy(Certificate parent) {
        signers.put(parent, true);
    }

    private boolean verify(Certificate parent) {
        try {
            // BouncyCastle checks a signature on a curve several times as fast as the JDK does.
            if (toJava().getSigAlgName().endsWith("withECDSA")) {
                return holder.isSignatureValid(
                        new BcECContentVerifierProviderBuilder(DefaultDigestAlgorithmIdentifierFinder.INSTANCE)
                                .build(parent.holder));
            }
            toJava().verify(parent.toJava().getPublicKey());
            return true;
        } catch (GeneralSecurityException | CertException | OperatorCreationException | RuntimeException e) {
            return false;
        }
    }

    int maxPathLength() {
        return constraints == null || constraints.getPathLenConstraint() == null
                ? Integer.MAX_VALUE
                : constraints.getPathLenConstraint().intValue();
    }

    Optional<NameConstraints> nameConstraints() {
        return Optional.ofNullable(nameConstraints);
    }

    X509CertificateHolder holder() {
        return holder;
    }

    X509Certificate toJava() throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der.bytes()));
    }

    public String fingerprint() {
        return der.sha256();
    }

    public String pem() {
        return PemFile.encode("CERTIFICATE", der.bytes());
    }

    public static String pem(Collection<Certificate> certificates) {
        return certificates.stream().map(Certificate::pem).collect(joining());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Certificate certificate && der.equals(certificate.der);
    }

    @Override
    public int hashCode() {
        return der.hashCode();
    }
}
