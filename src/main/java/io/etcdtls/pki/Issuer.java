package io.etcdtls.pki;

import io.etcdtls.cluster.Addresses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequestBuilder;

/** Makes CAs, leaves and signing requests from the profiles. */
public final class Issuer {
    // Hosts whose clocks run behind must still accept a certificate made just now.
    static final Duration BACKDATE = Duration.ofHours(1);

    /**
     * An empty common name is left out: under RBAC, etcd's JSON gateway refuses any certificate that has one.
     *
     * @param like a certificate whose subject is kept, in place of the profile's and the common name
     * @param rsa whether the key must be RSA, whatever the profile says
     * @param owner what "{name}" stands for in the profile's subject
     */
    public record Subject(
            String profile,
            String commonName,
            Collection<String> hosts,
            Optional<Certificate> like,
            boolean rsa,
            String owner) {
        public Subject(
                String profile, String commonName, Collection<String> hosts, Optional<Certificate> like, boolean rsa) {
            this(profile, commonName, hosts, like, rsa, commonName);
        }

        Subject ownedBy(String name) {
            return new Subject(profile, commonName, hosts, like, rsa, name);
        }

        public Subject(String profile, String commonName, Collection<String> hosts) {
            this(profile, commonName, hosts, Optional.empty(), false);
        }
    }

    public record Request(String requestPem, String keyPem) {}

    private final Profiles profiles;
    private final Instant now;
    private final SecureRandom random = new SecureRandom();

    /** @param profiles a folder whose profiles come before the built-in ones */
    public Issuer(Optional<Path> profiles, Instant now) {
        this(Profiles.in(profiles), now);
    }

    private Issuer(Profiles profiles, Instant now) {
        this.profiles = profiles;
        this.now = now;
    }

    Profiles profiles() {
        return profiles;
    }

    /** Also goes by the profiles that a certificate folder remembers, where it has none of its own. */
    public Issuer remembering(CertificateFolder folder) {
        return new Issuer(profiles.then(folder.folder()), now);
    }

    /** For the requests of a renewal, each of which keeps its kind of key. */
    public static Issuer keepingKeyKinds(Instant now) {
        return new Issuer(Profiles.renewing(Profile::withKeyOf), now);
    }

    /** Takes each profile from the certificate that the new one is to be like. */
    public static Issuer renewing(Instant now) {
        return new Issuer(Profiles.renewing(Profile::like), now);
    }

    /**
     * The same, but no new certificate is due for renewal as soon as it is issued.
     *
     * @param replaced the CAs that are left behind. A certificate that ends with one was cut short by it, so its lifetime is not kept.
     */
    public static Issuer renewingToLast(Instant now, List<Certificate> replaced) {
        return new Issuer(Profiles.renewingToLast(replaced), now);
    }

    public Pair authority(String name) {
        Profile profile = profiles.forAuthority();
        KeyPair keys = profile.newKey();
        // A suffix keeps this CA apart from its successor in logs and bundles.
        X500Name subject = SubjectName.of(
                profile, new Subject("ca", name + " " + HexFormat.of().toHexDigits(random.nextInt()), List.of()));
        Key key = new Key(keys.getPrivate());
        List<Extension> extensions = List.of(
                extension(Extension.basicConstraints, true, new BasicConstraints(true)),
                extension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)));
        Certificate own =
                sign(subject, publicKey(keys), extensions, now.plus(profile.lifetime()), Optional.empty(), key);
        return pair(name, List.of(own), key);
    }

    /** Whether {@link #authority} made this CA, going by its subject. */
    public static boolean made(Certificate authority) {
        return authority.unit().equals("ca") && authority.commonName().matches("etcd.* \\p{XDigit}{8}");
    }

    public Pair leaf(Subject subject, Pair authority) {
        Profile profile = profiles.forLeaf(subject);
        KeyPair keys = profile.newKey();
        Certificate parent = authority.leaf().orElseThrow();
        Certificate leaf = sign(
                SubjectName.of(profile, subject),
                publicKey(keys),
                extensions(profile, subject),
                now.plus(profile.lifetime()),
                Optional.of(parent),
                authority.key().key().orElseThrow());
        return pair(
                subject.profile() + " certificate",
                parent.selfIssued() ? List.of(leaf) : List.of(leaf, parent),
                new Key(keys.getPrivate()));
    }

    /** What a CA would issue, made without its key. It passes for that CA's in this process alone. */
    Pair standIn(Subject subject, Certificate authority) {
        Key unrelated = new Key(Profile.load("ca", Optional.empty()).newKey().getPrivate());
        Pair pair = leaf(subject, pair("stand-in", List.of(authority), unrelated));
        pair.leaf().orElseThrow().assumeSignedBy(authority);
        return pair;
    }

    String commonName(Subject subject) {
        return Certificate.part(SubjectName.of(profiles.forLeaf(subject), subject), BCStyle.CN);
    }

    Set<Usage> usages(Subject subject) {
        return profiles.forLeaf(subject).usages();
    }

    /**
     * The same name and key as a CA, vouched for by another CA. It vouches for servers only, or it would make the new
     * CA's clients good wherever else the old CA is trusted.
     */
    public Certificate crossSign(Certificate authority, Pair signer, Instant until) {
        List<Extension> extensions = Stream.of(
                        Extension.basicConstraints,
                        Extension.keyUsage,
                        Extension.nameConstraints,
                        Extension.subjectKeyIdentifier)
                .map(authority.holder()::getExtension)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        extensions.add(extension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(Usage.SERVER.purpose())));
        return sign(
                authority.holder().getSubject(),
                authority.holder().getSubjectPublicKeyInfo(),
                extensions,
                until,
                signer.leaf(),
                signer.key().key().orElseThrow());
    }

    public Request request(Subject subject) {
        Profile profile = profiles.forLeaf(subject);
        KeyPair keys = profile.newKey();
        Key key = new Key(keys.getPrivate());
        try {
            byte[] request = new PKCS10CertificationRequestBuilder(SubjectName.of(profile, subject), publicKey(keys))
                    .addAttribute(
                            PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
                            new Extensions(extensions(profile, subject).toArray(Extension[]::new)))
                    .build(signer(key))
                    .getEncoded();
            return new Request(PemFile.encode("CERTIFICATE REQUEST", request), key.pem());
        } catch (IOException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }

    private Certificate sign(
            X500Name subject,
            SubjectPublicKeyInfo key,
            List<Extension> extensions,
            Instant until,
            Optional<Certificate> parent,
            Key signingKey) {
        Instant end = parent.map(Certificate::notAfter).filter(until::isAfter).orElse(until);
        X509v3CertificateBuilder builder = new X509v3CertificateBuilder(
                parent.map(issuer -> issuer.holder().getSubject()).orElse(subject),
                new BigInteger(126, random).add(BigInteger.ONE),
                Date.from(now.minus(BACKDATE)),
                Date.from(end),
                subject,
                key);
        SubjectKeyIdentifier parentKey = parent.map(issuer ->
                        SubjectKeyIdentifier.fromExtensions(issuer.holder().getExtensions()))
                .orElse(null);
        try {
            for (Extension extension : extensions) {
                builder.addExtension(extension);
            }
            if (!builder.hasExtension(Extension.subjectKeyIdentifier)) {
                builder.addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
            }
            if (parentKey != null) {
                builder.addExtension(
                        Extension.authorityKeyIdentifier,
                        false,
                        new AuthorityKeyIdentifier(parentKey.getKeyIdentifier()));
            }
            return new Certificate(builder.build(signer(signingKey)).getEncoded());
        } catch (IOException | NoSuchAlgorithmException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<Extension> extensions(Profile profile, Subject subject) {
        List<Extension> extensions = new ArrayList<>();
        extensions.add(extension(Extension.basicConstraints, true, new BasicConstraints(false)));
        extensions.add(extension(
                Extension.keyUsage,
                true,
                new KeyUsage(
                        KeyUsage.digitalSignature | (profile.key().startsWith("RSA") ? KeyUsage.keyEncipherment : 0))));
        if (!profile.usages().isEmpty()) {
            extensions.add(extension(
                    Extension.extendedKeyUsage,
                    false,
                    new ExtendedKeyUsage(
                            profile.usages().stream().map(Usage::purpose).toArray(KeyPurposeId[]::new))));
        }
        GeneralName[] names = Stream.concat(subject.hosts().stream(), profile.extraNames().stream())
                .map(Addresses::canonical)
                .distinct()
                .map(host -> new GeneralName(
                        Addresses.literal(host).isPresent() ? GeneralName.iPAddress : GeneralName.dNSName, host))
                .toArray(GeneralName[]::new);
        if (names.length > 0) {
            extensions.add(extension(Extension.subjectAlternativeName, false, new GeneralNames(names)));
        }
        return extensions;
    }

    private static Extension extension(ASN1ObjectIdentifier id, boolean critical, ASN1Encodable value) {
        try {
            return Extension.create(id, critical, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ContentSigner signer(Key key) throws OperatorCreationException {
        return new JcaContentSignerBuilder(key.signatureAlgorithm()).build(key.toJava());
    }

    private static SubjectPublicKeyInfo publicKey(KeyPair keys) {
        return SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded());
    }

    private static Pair pair(String what, List<Certificate> chain, Key key) {
        return new Pair(PemFile.of("new " + what, Certificate.pem(chain)), PemFile.of("key of new " + what, key.pem()));
    }
}
