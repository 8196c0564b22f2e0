package io.etcdtls.pki;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;

/**
 * One of the profiles in certs-templates/.
 *
 * @param subject in which "{name}" stands for the member or the application
 */
record Profile(String key, Duration lifetime, Set<Usage> usages, X500Name subject, List<String> extraNames) {
    static final List<String> NAMES = List.of("ca", "server", "peer", "client");
    static final String OWNER = "{name}";

    static String file(String name) {
        return name + ".properties";
    }

    /** Reads NAME.properties from the given folder, or the copy that was built into the tool. */
    static Profile load(String name, Optional<Path> folder) {
        String file = file(name);
        String where = folder.map(path -> path.resolve(file).toString()).orElse("certs-templates/" + file);
        Properties values = new Properties();
        try (InputStream builtIn = requireNonNull(Profile.class.getResourceAsStream("/certs-templates/" + file))) {
            values.load(new StringReader(LocalFiles.text(
                    folder.isPresent()
                            ? LocalFiles.read(folder.get().resolve(file))
                            : Blob.of(builtIn.readAllBytes()))));
            for (String key : values.stringPropertyNames()) {
                if (!Set.of("key", "lifetime", "usages", "organization", "subject", "names")
                        .contains(key)) {
                    throw new IllegalArgumentException("\"" + key + "\" is not a known key");
                }
            }
            Set<Usage> usages = EnumSet.noneOf(Usage.class);
            for (String usage : list(values, "usages")) {
                usages.add(Arrays.stream(Usage.values())
                        .filter(known -> known.label().equals(usage))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "\"" + usage + "\" is neither serverAuth nor clientAuth")));
            }
            String key = values.getProperty("key", "").strip();
            if (!key.matches("P-(256|384|521)|RSA-(2048|3072|4096)")) {
                throw new IllegalArgumentException("key must be P-256, P-384, P-521, RSA-2048, RSA-3072 or RSA-4096");
            }
            return new Profile(
                    key,
                    Durations.parse(values.getProperty("lifetime", "")),
                    usages,
                    subject(name, values),
                    list(values, "names"));
        } catch (IOException | IllegalArgumentException e) {
            throw Failure.invalid(
                    where,
                    "This profile cannot be used: " + Failure.reason(e) + ".",
                    "Start from a copy of certs-templates/.");
        }
    }

    /** By default the OU is the profile's name, by which an application's pair is told from a member's. */
    private static X500Name subject(String name, Properties values) {
        String whole = values.getProperty("subject", "").strip();
        if (whole.isEmpty()) {
            // Given a plain string, BouncyCastle would read a leading "#" as hex.
            return new X500NameBuilder()
                    .addRDN(
                            BCStyle.O,
                            new DERUTF8String(
                                    values.getProperty("organization", "etcd").strip()))
                    .addRDN(BCStyle.OU, name)
                    .build();
        }
        try {
            return new X500Name(whole);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "subject must look like \"C=DE, O=Example, CN={name}\" (" + Failure.reason(e) + ")");
        }
    }

    private static List<String> list(Properties values, String key) {
        return Arrays.stream(values.getProperty(key, "").split("[,\\s]+"))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** The profile that a certificate was issued with, by whomever. This one's key stands in for one that we cannot make. */
    Profile like(Certificate present) {
        // Without the backdating, or every renewal would add it again.
        Duration span = Duration.between(present.notBefore(), present.notAfter());
        return new Profile(
                keyOf(present).orElse(key),
                span.compareTo(Issuer.BACKDATE) > 0 ? span.minus(Issuer.BACKDATE) : span,
                Arrays.stream(Usage.values())
                        .filter(present::allows)
                        .collect(Collectors.toCollection(() -> EnumSet.noneOf(Usage.class))),
                subject,
                present.names());
    }

    Profile lasting(Duration other) {
        return new Profile(key, other, usages, subject, extraNames);
    }

    /** For a request. The CA may have given more usages than were asked for, and need not do so again. */
    Profile withKeyOf(Certificate present) {
        return new Profile(keyOf(present).orElse(key), lifetime, usages, subject, extraNames);
    }

    private static Optional<String> keyOf(Certificate certificate) {
        if (Algorithms.keyProblem(certificate, GoRelease.NEWEST).isPresent()) {
            return Optional.empty();
        }
        try {
            PublicKey key = certificate.toJava().getPublicKey();
            if (key instanceof RSAPublicKey rsa) {
                return Optional.of("RSA-" + Math.max(2048, rsa.getModulus().bitLength()));
            }
            return Optional.of(
                    key instanceof ECPublicKey curve
                            ? "P-" + curve.getParams().getCurve().getField().getFieldSize()
                            : "Ed25519");
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    Profile withRsaKey() {
        return key.startsWith("RSA") ? this : new Profile("RSA-2048", lifetime, usages, subject, extraNames);
    }

    KeyPair newKey() {
        try {
            if (key.equals("Ed25519")) {
                return KeyPairGenerator.getInstance(key).generateKeyPair();
            }
            boolean rsa = key.startsWith("RSA");
            KeyPairGenerator generator = KeyPairGenerator.getInstance(rsa ? "RSA" : "EC");
            generator.initialize(Integer.parseInt(key.substring(key.indexOf('-') + 1)));
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
