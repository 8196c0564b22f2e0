package io.etcdtls.pki;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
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
    private static final Duration BACKDATE = Duration.ofHours(1);
    private static final Duration LENGTHENED = Duration.ofDays(90);

    /** Gives the profile for a certificate that takes the place of another. */
    private interface Renewing {
        Profile profile(Profile named, Certificate present);
    }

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

        /** Whether the common name that was asked for counts for more than the profile's. */
        private boolean keepsCommonName(String pattern) {
            // One fixed name would give a CA the name of its successor, and make all applications the same user.
            boolean fixed = !pattern.contains(Profile.OWNER);
            return switch (profile) {
                case "ca" -> fixed;
                // Under RBAC it is the user. A client that has another name than its file, or none, has that for a
                // reason.
                case "client" -> commonName.isEmpty() ? !owner.equals("client") : fixed || !commonName.equals(owner);
                default -> owner.isEmpty();
            };
        }

        Subject ownedBy(String name) {
            return new Subject(profile, commonName, hosts, like, rsa, name);
        }

        public Subject(String profile, String commonName, Collection<String> hosts) {
            this(profile, commonName, hosts, Optional.empty(), false);
        }
    }

    public record Request(String requestPem, String keyPem) {}

    /** The folders to look for a profile in, before the built-in one is taken. */
    private final List<Path> profiles;

    private final Instant now;
    private final SecureRandom random = new SecureRandom();

    private final Renewing renewing;

    /** Whether a lifetime is lengthened that would make a new certificate due at once. */
    private final boolean toLast;

    public Issuer(Optional<Path> profiles, Instant now) {
        this(profiles.stream().toList(), now, (named, present) -> named);
        if (profiles.isPresent()
                && Profile.NAMES.stream().allMatch(name -> source(name).isEmpty())) {
            throw Failure.invalid(
                    profiles.get().toString(),
                    "There is no profile here, such as server.properties.",
                    "Start from a copy of certs-templates/.");
        }
    }

    private Issuer(List<Path> profiles, Instant now, Renewing renewing) {
        this(profiles, now, renewing, false);
    }

    private Issuer(List<Path> profiles, Instant now, Renewing renewing, boolean toLast) {
        this.toLast = toLast;
        this.profiles = profiles;
        this.now = now;
        this.renewing = renewing;
    }

    /** Also goes by the profiles that a certificate folder remembers, where it has none of its own. */
    public Issuer remembering(CertificateFolder folder) {
        return new Issuer(
                Stream.concat(profiles.stream(), Stream.of(folder.folder())).toList(), now, renewing, toLast);
    }

    /** The profiles that are not the built-in ones, by file name. A faulty one fails now, and not at a later renewal. */
    Map<String, String> ownProfiles() {
        Map<String, String> texts = new TreeMap<>();
        for (String name : Profile.NAMES) {
            Optional<Path> folder = source(name);
            if (folder.isPresent()) {
                Profile.load(name, folder);
                try {
                    texts.put(
                            Profile.file(name),
                            LocalFiles.text(LocalFiles.read(folder.get().resolve(Profile.file(name)))));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return texts;
    }

    private Optional<Path> source(String profile) {
        return profiles.stream()
                .filter(folder -> Files.exists(folder.resolve(Profile.file(profile))))
                .findFirst();
    }

    /** For the requests of a renewal, each of which keeps its kind of key. */
    public static Issuer keepingKeyKinds(Instant now) {
        return new Issuer(List.of(), now, Profile::withKeyOf);
    }

    /** Takes each profile from the certificate that the new one is to be like. */
    public static Issuer renewing(Instant now) {
        return new Issuer(List.of(), now, (named, present) -> named.like(present, BACKDATE));
    }

    /**
     * The same, but no new certificate is due for renewal as soon as it is issued.
     *
     * @param replaced the CAs that are left behind. A certificate that ends with one was cut short by it, so its lifetime is not kept.
     */
    public static Issuer renewingToLast(Instant now, List<Certificate> replaced) {
        return new Issuer(
                List.of(),
                now,
                (named, present) -> {
                    Profile kept = named.like(present, BACKDATE);
                    if (replaced.stream().anyMatch(ca -> ca.notAfter().equals(present.notAfter()))) {
                        return kept.lasting(named.lifetime());
                    }
                    return kept.lifetime().compareTo(Verifier.SOON) <= 0 ? kept.lasting(LENGTHENED) : kept;
                },
                true);
    }

    public Pair authority(String name) {
        Profile own = Profile.load("ca", source("ca"));
        Profile profile = toLast && own.lifetime().compareTo(Verifier.SOON) <= 0
                ? own.lasting(Profile.load("ca", Optional.empty()).lifetime())
                : own;
        KeyPair keys = profile.newKey();
        // A suffix keeps this CA apart from its successor in logs and bundles.
        X500Name subject =
                name(profile, new Subject("ca", name + " " + HexFormat.of().toHexDigits(random.nextInt()), List.of()));
        Key key = new Key(keys.getPrivate());
        try {
            List<Extension> extensions = List.of(
                    Extension.create(Extension.basicConstraints, true, new BasicConstraints(true)),
                    Extension.create(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)));
            return pair(
                    name,
                    List.of(sign(
                            subject, publicKey(keys), extensions, now.plus(profile.lifetime()), Optional.empty(), key)),
                    key);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether {@link #authority} made this CA, going by its subject. */
    public static boolean made(Certificate authority) {
        return authority.unit().equals("ca") && authority.commonName().matches("etcd.* \\p{XDigit}{8}");
    }

    public Pair leaf(Subject subject, Pair authority) {
        Profile profile = profile(subject);
        KeyPair keys = profile.newKey();
        Certificate parent = authority.leaf().orElseThrow();
        try {
            Certificate leaf = sign(
                    name(profile, subject),
                    publicKey(keys),
                    extensions(profile, subject),
                    now.plus(profile.lifetime()),
                    Optional.of(parent),
                    authority.key().key().orElseThrow());
            return pair(
                    subject.profile() + " certificate",
                    parent.selfIssued() ? List.of(leaf) : List.of(leaf, parent),
                    new Key(keys.getPrivate()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What a CA would issue, made without its key. It passes for that CA's in this process alone. */
    Pair standIn(Subject subject, Certificate authority) {
        Key unrelated = new Key(Profile.load("ca", Optional.empty()).newKey().getPrivate());
        Pair pair = leaf(subject, pair("stand-in", List.of(authority), unrelated));
        pair.leaf().orElseThrow().assumeSignedBy(authority);
        return pair;
    }

    String commonName(Subject subject) {
        return Certificate.part(name(profile(subject), subject), BCStyle.CN);
    }

    Set<Usage> usages(Subject subject) {
        return profile(subject).usages();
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
        try {
            extensions.add(
                    Extension.create(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(Usage.SERVER.purpose())));
            return sign(
                    authority.holder().getSubject(),
                    authority.holder().getSubjectPublicKeyInfo(),
                    extensions,
                    until,
                    signer.leaf(),
                    signer.key().key().orElseThrow());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Profile profile(Subject subject) {
        Profile named = Profile.load(subject.profile(), source(subject.profile()));
        Profile profile =
                subject.like().map(present -> renewing.profile(named, present)).orElse(named);
        return subject.rsa() ? profile.withRsaKey() : profile;
    }

    public Request request(Subject subject) {
        Profile profile = profile(subject);
        KeyPair keys = profile.newKey();
        Key key = new Key(keys.getPrivate());
        try {
            byte[] request = new PKCS10CertificationRequestBuilder(name(profile, subject), publicKey(keys))
                    .addAttribute(
                            PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
                            new Extensions(extensions(profile, subject).toArray(Extension[]::new)))
                    .build(signer(key))
                    .getEncoded();
            return new Request(PemFile.encode("CERTIFICATE REQUEST", request), key.pem());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Certificate sign(
            X500Name subject,
            SubjectPublicKeyInfo key,
            List<Extension> extensions,
            Instant until,
            Optional<Certificate> parent,
            Key signingKey)
            throws IOException {
        Instant end = parent.map(Certificate::notAfter).filter(until::isAfter).orElse(until);
        X509v3CertificateBuilder builder = new X509v3CertificateBuilder(
                parent.map(issuer -> issuer.holder().getSubject()).orElse(subject),
                new BigInteger(126, random).add(BigInteger.ONE),
                Date.from(now.minus(BACKDATE)),
                Date.from(end),
                subject,
                key);
        for (Extension extension : extensions) {
            builder.addExtension(extension);
        }
        if (!builder.hasExtension(Extension.subjectKeyIdentifier)) {
            builder.addExtension(Extension.subjectKeyIdentifier, false, keyIdentifier(key));
        }
        SubjectKeyIdentifier parentKey = parent.map(issuer ->
                        SubjectKeyIdentifier.fromExtensions(issuer.holder().getExtensions()))
                .orElse(null);
        if (parentKey != null) {
            builder.addExtension(
                    Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(parentKey.getKeyIdentifier()));
        }
        return new Certificate(builder.build(signer(signingKey)).getEncoded());
    }

    private static List<Extension> extensions(Profile profile, Subject subject) throws IOException {
        List<Extension> extensions = new ArrayList<>();
        extensions.add(Extension.create(Extension.basicConstraints, true, new BasicConstraints(false)));
        extensions.add(Extension.create(
                Extension.keyUsage,
                true,
                new KeyUsage(
                        KeyUsage.digitalSignature | (profile.key().startsWith("RSA") ? KeyUsage.keyEncipherment : 0))));
        if (!profile.usages().isEmpty()) {
            extensions.add(Extension.create(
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
            extensions.add(Extension.create(Extension.subjectAlternativeName, false, new GeneralNames(names)));
        }
        return extensions;
    }

    /**
     * A server certificate does not inherit a common name. The JSON gateway dials etcd with that certificate, so under
     * RBAC a request with no password would act as the user of that name. It has one only if its profile asks for that.
     */
    private static X500Name name(Profile profile, Subject subject) {
        boolean server = subject.profile().equals("server");
        String pattern = Certificate.part(profile.subject(), BCStyle.CN);
        String commonName = pattern.isEmpty() || subject.keepsCommonName(pattern)
                ? subject.commonName()
                : pattern.replace(Profile.OWNER, subject.owner());
        Optional<X500Name> kept = subject.like()
                .map(present -> server && !present.commonName().equals(commonName)
                        ? withCommonName(present.holder().getSubject(), commonName)
                        : present.holder().getSubject())
                .filter(name -> !server || name.getRDNs().length > 0);
        if (kept.isPresent()) {
            return kept.get();
        }
        X500Name named = new X500Name(Arrays.stream(profile.subject().getRDNs())
                .map(part -> new RDN(Arrays.stream(part.getTypesAndValues())
                        .map(attribute -> filledIn(attribute, subject.owner()))
                        .toArray(AttributeTypeAndValue[]::new)))
                .toArray(RDN[]::new));
        return Certificate.part(named, BCStyle.CN).equals(commonName) ? named : withCommonName(named, commonName);
    }

    /** The name goes in after parsing, so a comma in it cannot add an attribute. */
    private static AttributeTypeAndValue filledIn(AttributeTypeAndValue attribute, String owner) {
        String value = attribute.getValue().toString();
        return value.contains(Profile.OWNER)
                ? new AttributeTypeAndValue(attribute.getType(), text(value.replace(Profile.OWNER, owner)))
                : attribute;
    }

    private static X500Name withCommonName(X500Name name, String commonName) {
        Stream<RDN> others = Arrays.stream(name.getRDNs())
                .map(part -> Arrays.stream(part.getTypesAndValues())
                        .filter(attribute -> !attribute.getType().equals(BCStyle.CN))
                        .toArray(AttributeTypeAndValue[]::new))
                .filter(rest -> rest.length > 0)
                .map(RDN::new);
        Stream<RDN> own = commonName.isEmpty() ? Stream.empty() : Stream.of(new RDN(BCStyle.CN, text(commonName)));
        return new X500Name(Stream.concat(others, own).toArray(RDN[]::new));
    }

    /** Given a plain string, BouncyCastle would read a leading "#" as hex. */
    private static DERUTF8String text(String value) {
        return new DERUTF8String(value);
    }

    private static SubjectKeyIdentifier keyIdentifier(SubjectPublicKeyInfo key) {
        try {
            return new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static ContentSigner signer(Key key) throws IOException {
        try {
            return new JcaContentSignerBuilder(key.signatureAlgorithm()).build(key.toJava());
        } catch (OperatorCreationException e) {
            throw new IOException(e);
        }
    }

    private static SubjectPublicKeyInfo publicKey(KeyPair keys) {
        return SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded());
    }

    private static Pair pair(String what, List<Certificate> chain, Key key) {
        return new Pair(PemFile.of("new " + what, Certificate.pem(chain)), PemFile.of("key of new " + what, key.pem()));
    }
}
