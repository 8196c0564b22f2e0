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
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** One of the profiles in certs-templates/. */
record Profile(String key, Duration lifetime, Set<Usage> usages, String organization, List<String> extraNames) {
    /** Reads NAME.properties from the given folder, or the copy that was built into the tool. */
    static Profile load(String name, Optional<Path> folder) {
        String file = name + ".properties";
        String where = folder.map(path -> path.resolve(file).toString()).orElse("certs-templates/" + file);
        Properties values = new Properties();
        try (InputStream builtIn = requireNonNull(Profile.class.getResourceAsStream("/certs-templates/" + file))) {
            values.load(new StringReader(LocalFiles.text(
                    folder.isPresent()
                            ? LocalFiles.read(folder.get().resolve(file))
                            : Blob.of(builtIn.readAllBytes()))));
            for (String key : values.stringPropertyNames()) {
                if (!Set.of("key", "lifetime", "usages", "organization", "names")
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
                    values.getProperty("organization", "etcd").strip(),
                    list(values, "names"));
        } catch (IOException | IllegalArgumentException e) {
            throw Failure.invalid(
                    where,
                    "This profile cannot be used: " + Failure.reason(e) + ".",
                    "Start from a copy of certs-templates/.");
        }
    }

    private static List<String> list(Properties values, String key) {
        return Arrays.stream(values.getProperty(key, "").split("[,\\s]+"))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    Profile withRsaKey() {
        return key.startsWith("RSA") ? this : new Profile("RSA-2048", lifetime, usages, organization, extraNames);
    }

    KeyPair newKey() {
        try {
            boolean rsa = key.startsWith("RSA");
            KeyPairGenerator generator = KeyPairGenerator.getInstance(rsa ? "RSA" : "EC");
            generator.initialize(Integer.parseInt(key.substring(key.indexOf('-') + 1)));
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
