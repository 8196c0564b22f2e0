package io.etcdtls.audit;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERIA5String;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PolicyConstraints;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v1CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** One seeded chain of a leaf, up to two intermediates and a root, with a few oddities. The product's code makes none of it. */
record GeneratedChain(
        List<X509CertificateHolder> sent, X509CertificateHolder root, PrivateKey key, List<String> oddities) {
    private static final ASN1ObjectIdentifier PRIVATE = new ASN1ObjectIdentifier("1.3.6.1.4.1.32473.1");
    private static final ASN1ObjectIdentifier OTHER = new ASN1ObjectIdentifier("1.3.6.1.4.1.32473.2");
    private static final ASN1ObjectIdentifier ANY_POLICY = new ASN1ObjectIdentifier("2.5.29.32.0");
    private static final List<KeyPair> RSA =
            Stream.generate(() -> keys("RSA", 2048)).limit(4).toList();
    private static final List<KeyPair> EC =
            Stream.generate(() -> keys("EC", 256)).limit(4).toList();
    private static final Map<String, Consumer<Draft>> ANYWHERE = new TreeMap<>();
    private static final Map<String, Consumer<Draft>> OF_A_CA = new TreeMap<>();
    // A root that Go cannot read would keep the one etcd from starting.
    private static final Map<String, Consumer<Draft>> BELOW_THE_ROOT = new TreeMap<>();

    private static final class Draft {
        final Map<ASN1ObjectIdentifier, Extension> extensions = new LinkedHashMap<>();
        BigInteger serial = BigInteger.TWO;
        Instant from = Instant.now().minus(Duration.ofDays(2));
        Instant until = Instant.now().plus(Duration.ofDays(90));
        String digest = "SHA256";
        int salt = -1;
        boolean versionOne;

        void put(ASN1ObjectIdentifier id, boolean critical, ASN1Encodable value) {
            try {
                extensions.put(id, Extension.create(id, critical, value));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static {
        ANYWHERE.put("expired", draft -> draft.until = Instant.now().minus(Duration.ofDays(1)));
        ANYWHERE.put("not yet valid", draft -> draft.from = Instant.now().plus(Duration.ofDays(1)));
        ANYWHERE.put("version 1", draft -> draft.versionOne = true);
        Stream.of("SHA1", "SHA224", "SHA384", "SHA512")
                .forEach(digest -> ANYWHERE.put(digest, draft -> draft.digest = digest));
        IntStream.of(20, 32, 48)
                .forEach(salt -> ANYWHERE.put("PSS with a salt of " + salt, draft -> draft.salt = salt));
        Map.of(
                        "serverAuth",
                        KeyPurposeId.id_kp_serverAuth,
                        "clientAuth",
                        KeyPurposeId.id_kp_clientAuth,
                        "any usage",
                        KeyPurposeId.anyExtendedKeyUsage,
                        "codeSigning",
                        KeyPurposeId.id_kp_codeSigning)
                .forEach((name, usage) -> ANYWHERE.put(
                        name, draft -> draft.put(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(usage))));
        Map.of("private policy", PRIVATE, "other policy", OTHER, "anyPolicy", ANY_POLICY)
                .forEach((name, policy) -> ANYWHERE.put(
                        name,
                        draft -> draft.put(
                                Extension.certificatePolicies,
                                true,
                                new CertificatePolicies(new PolicyInformation(policy)))));
        for (boolean critical : List.of(true, false)) {
            String mark = critical ? "critical " : "";
            ANYWHERE.put(mark + "private extension", draft -> draft.put(PRIVATE, critical, DERNull.INSTANCE));
            ANYWHERE.put(
                    mark + "SAN of an id only",
                    draft -> draft.put(
                            Extension.subjectAlternativeName,
                            critical,
                            new GeneralNames(new GeneralName(GeneralName.registeredID, PRIVATE))));
            OF_A_CA.put(
                    mark + "inhibitAnyPolicy",
                    draft -> draft.put(Extension.inhibitAnyPolicy, critical, new ASN1Integer(0)));
            OF_A_CA.put(
                    mark + "requireExplicitPolicy",
                    draft -> draft.put(
                            Extension.policyConstraints, critical, new PolicyConstraints(BigInteger.ZERO, null)));
            OF_A_CA.put(
                    mark + "directory constraint",
                    draft -> constrain(draft, critical, true, GeneralName.directoryName, "CN=other"));
        }
        ANYWHERE.put("foreign SAN", draft -> names(draft, new GeneralName(GeneralName.dNSName, "a.example.org")));
        ANYWHERE.put(
                "URN", draft -> names(draft, new GeneralName(GeneralName.uniformResourceIdentifier, "urn:example:a")));
        OF_A_CA.put("not a CA", draft -> draft.put(Extension.basicConstraints, true, new BasicConstraints(false)));
        OF_A_CA.put("no basic constraints", draft -> draft.extensions.remove(Extension.basicConstraints));
        OF_A_CA.put("no key usage", draft -> draft.extensions.remove(Extension.keyUsage));
        OF_A_CA.put("no keyCertSign", draft -> draft.put(Extension.keyUsage, true, new KeyUsage(KeyUsage.cRLSign)));
        IntStream.of(0, 1)
                .forEach(length -> OF_A_CA.put(
                        "pathlen " + length,
                        draft -> draft.put(Extension.basicConstraints, true, new BasicConstraints(length))));
        Map.of(
                        GeneralName.dNSName,
                        "example.test .example.test a.example.test example.org",
                        GeneralName.iPAddress,
                        "192.0.2.0/24 198.51.100.0/24",
                        GeneralName.uniformResourceIdentifier,
                        "example.test .example.test .example.org",
                        GeneralName.rfc822Name,
                        "example.test a@example.test b@example.test")
                .forEach((type, bases) -> Stream.of(bases.split(" "))
                        .forEach(base -> Stream.of(true, false)
                                .forEach(permit -> OF_A_CA.put(
                                        (permit ? "permits " : "excludes ") + type + ":" + base,
                                        draft -> constrain(draft, true, permit, type, base)))));
        BELOW_THE_ROOT.put("negative serial", draft -> draft.serial = BigInteger.valueOf(-5));
        BELOW_THE_ROOT.put(
                "critical key identifier",
                draft -> draft.put(Extension.subjectKeyIdentifier, true, new SubjectKeyIdentifier(new byte[] {1})));
        BELOW_THE_ROOT.put(
                "SAN outside ASCII",
                draft -> names(
                        draft, new GeneralName(GeneralName.dNSName, new DERIA5String("\u00e9.example.test", false))));
    }

    private static void names(Draft draft, GeneralName... names) {
        draft.put(Extension.subjectAlternativeName, false, new GeneralNames(names));
    }

    private static void constrain(Draft draft, boolean critical, boolean permit, int type, String base) {
        GeneralSubtree[] trees = {new GeneralSubtree(new GeneralName(type, base))};
        draft.put(
                Extension.nameConstraints, critical, new NameConstraints(permit ? trees : null, permit ? null : trees));
    }

    private static KeyPair keys(String algorithm, int bits) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
            generator.initialize(bits);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static GeneratedChain of(int seed) throws IOException, GeneralSecurityException, OperatorCreationException {
        SplittableRandom random = new SplittableRandom(seed);
        int top = 1 + random.nextInt(3);
        List<Draft> drafts =
                IntStream.rangeClosed(0, top).mapToObj(GeneratedChain::sound).toList();
        List<String> oddities = new ArrayList<>();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            int depth = random.nextInt(top + 1);
            Map<String, Consumer<Draft>> choices = new TreeMap<>(ANYWHERE);
            choices.putAll(depth > 0 ? OF_A_CA : Map.of());
            choices.putAll(depth < top ? BELOW_THE_ROOT : Map.of());
            String oddity = List.copyOf(choices.keySet()).get(random.nextInt(choices.size()));
            choices.get(oddity).accept(drafts.get(depth));
            oddities.add(oddity + " at " + depth + " of " + top);
        }
        List<KeyPair> keys = IntStream.rangeClosed(0, top)
                .mapToObj(depth -> (drafts.get(Math.max(0, depth - 1)).salt >= 0 || drafts.get(depth).salt >= 0
                                ? RSA
                                : EC)
                        .get(depth))
                .toList();
        List<X509CertificateHolder> chain = new ArrayList<>();
        for (int depth = 0; depth <= top; depth++) {
            int above = Math.min(top, depth + 1);
            chain.add(sign(
                    drafts.get(depth),
                    new X500Name("CN=" + seed + "." + depth),
                    keys.get(depth),
                    new X500Name("CN=" + seed + "." + above),
                    keys.get(above)));
        }
        return new GeneratedChain(
                chain.subList(0, random.nextInt(5) == 0 ? top + 1 : top),
                chain.get(top),
                keys.get(0).getPrivate(),
                oddities);
    }

    private static Draft sound(int depth) {
        Draft draft = new Draft();
        if (depth == 0) {
            names(
                    draft,
                    new GeneralName(GeneralName.dNSName, "a.example.test"),
                    new GeneralName(GeneralName.iPAddress, "192.0.2.1"),
                    new GeneralName(GeneralName.uniformResourceIdentifier, "spiffe://example.test/a"),
                    new GeneralName(GeneralName.rfc822Name, "a@example.test"));
        } else {
            draft.put(Extension.basicConstraints, true, new BasicConstraints(true));
            draft.put(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
        }
        return draft;
    }

    private static X509CertificateHolder sign(
            Draft draft, X500Name subject, KeyPair own, X500Name issuer, KeyPair parent)
            throws IOException, OperatorCreationException {
        String digest = draft.digest.replace("SHA", "SHA-");
        ContentSigner signer = (draft.salt >= 0
                        ? new JcaContentSignerBuilder(
                                        "RSAPSS",
                                        new PSSParameterSpec(
                                                digest, "MGF1", new MGF1ParameterSpec(digest), draft.salt, 1))
                                .setProvider(new BouncyCastleProvider())
                        : new JcaContentSignerBuilder(draft.digest + "with"
                                + (parent.getPrivate().getAlgorithm().equals("EC") ? "ECDSA" : "RSA")))
                .build(parent.getPrivate());
        if (draft.versionOne) {
            return new JcaX509v1CertificateBuilder(
                            issuer,
                            draft.serial,
                            Date.from(draft.from),
                            Date.from(draft.until),
                            subject,
                            own.getPublic())
                    .build(signer);
        }
        X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                issuer, draft.serial, Date.from(draft.from), Date.from(draft.until), subject, own.getPublic());
        for (Extension extension : draft.extensions.values()) {
            builder.addExtension(extension);
        }
        return builder.build(signer);
    }

    static String pem(List<X509CertificateHolder> certificates) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            for (X509CertificateHolder certificate : certificates) {
                writer.writeObject(certificate);
            }
        }
        return text.toString();
    }
}
