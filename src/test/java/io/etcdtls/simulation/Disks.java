package io.etcdtls.simulation;

import com.google.common.collect.Maps;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planner.FileState;
import io.etcdtls.survey.MemoryHosts;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What etcd makes of a host's files, by the product's own readers. Answers are kept, since few states recur. */
final class Disks {
    /** The product cross-signs by the real clock, so the model's day has to come after that, also in a long search. */
    @SuppressWarnings("TimeInStaticInitializer")
    static final Instant TODAY = Instant.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(2));

    /** One state of a host's files. There is one object for each, so they compare by identity. */
    static final class Disk {
        /** For each path a digest, or "folder". */
        final Map<String, String> digests;

        /** The part of them that lies in the data folder. */
        final Map<String, String> data = new HashMap<>();

        final Deployment deployment;
        final Settings settings;
        final List<Url> peerListeners;
        /** Whether every file that the settings name is there. */
        final boolean loads;

        private Disk(Map<String, String> digests) {
            this.digests = digests;
            digests.forEach((path, digest) -> {
                if (path.startsWith(ModelMember.DATA + "/")) {
                    data.put(path, digest);
                }
            });
            this.deployment = MemoryHosts.deployment(files(digests));
            this.settings = deployment.settings();
            this.peerListeners = settings.listeners(Side.PEER);
            this.loads = digests.keySet().containsAll(settings.tlsPaths())
                    && Stream.of("client-crl-file", "peer-crl-file")
                            .allMatch(key -> !settings.has(key) || digests.containsKey(settings.value(key)));
        }

        String digest(String path) {
            return digests.getOrDefault(path, "");
        }

        String trust(Side side) {
            return digest(settings.value(side.caFile()));
        }

        /** A list that is missing shuts everybody out, which {@link #loads} stands for. */
        boolean revokesTheLeakedPair(Side side) {
            String list = digest(settings.value(side.label() + "-crl-file"));
            try {
                CertificateFactory jdk = CertificateFactory.getInstance("X.509");
                X509Certificate leaked = (X509Certificate) jdk.generateCertificate(new ByteArrayInputStream(
                        content(Folder.FIRST.digest("cert", Folder.LEAKED)).bytes()));
                return !list.isEmpty()
                        && ((X509CRL) jdk.generateCRL(new ByteArrayInputStream(
                                                content(list).bytes())))
                                        .getRevokedCertificate(leaked.getSerialNumber())
                                != null;
            } catch (GeneralSecurityException e) {
                throw new AssertionError(e);
            }
        }

        boolean autoTls(Side side) {
            return settings.enabled(side.setting("auto-tls")) && !settings.has(side.certFile());
        }

        Disk with(String path, String digest) {
            if (digest(path).equals(digest)) {
                return this;
            }
            return kept(List.of("with", this, path, digest), () -> {
                Map<String, String> changed = new HashMap<>(digests);
                changed.compute(path, (key, was) -> digest.isEmpty() ? null : digest);
                return of(changed);
            });
        }

        Map<String, String> withoutFolders() {
            return Maps.filterValues(digests, digest -> !digest.equals(FileState.FOLDER));
        }

        Disk edited(String path, UnaryOperator<String> edit) {
            return with(path, keep(edit.apply(content(digest(path)).text())));
        }
    }

    private static final Map<String, Blob> CONTENTS = new HashMap<>();
    private static final Map<Map<String, String>, Disk> DISKS = new HashMap<>();
    private static final Map<List<Object>, Object> ANSWERS = new HashMap<>();

    private Disks() {}

    /** The answer of a pure function, worked out once. */
    @SuppressWarnings("unchecked")
    static <T> T kept(List<Object> question, Supplier<T> answer) {
        Object known = ANSWERS.get(question);
        if (known == null) {
            known = answer.get();
            ANSWERS.put(question, known);
        }
        return (T) known;
    }

    static Disk of(Map<String, String> digests) {
        return DISKS.computeIfAbsent(Map.copyOf(digests), Disk::new);
    }

    static String keep(String text) {
        return kept(List.of("digest", text), () -> {
            Blob content = Blob.of(text);
            CONTENTS.put(content.sha256(), content);
            return content.sha256();
        });
    }

    static void keep(Map<String, Blob> contents) {
        CONTENTS.putAll(contents);
    }

    static Blob content(String digest) {
        return CONTENTS.get(digest);
    }

    static HostFiles files(Map<String, String> digests) {
        Map<String, String> texts = new HashMap<>();
        digests.forEach((path, digest) -> texts.put(
                digest.equals(FileState.FOLDER) ? path + "/" : path,
                digest.equals(FileState.FOLDER) ? "" : content(digest).text()));
        HostFiles asText = MemoryHosts.files(texts);
        return path -> path.endsWith(".crl") && digests.containsKey(path)
                ? HostFile.file(path, content(digests.get(path)))
                : asText.get(path);
    }

    static Instant day(int number) {
        return TODAY.plus(Duration.ofDays(number));
    }

    static boolean trusts(String authorities, String leaf, int day) {
        return trusts(authorities, leaf, day, Usage.CLIENT);
    }

    static boolean trusts(String authorities, String leaf, int day, Usage usage) {
        return !authorities.isEmpty()
                && !leaf.isEmpty()
                && kept(
                        List.of(authorities, leaf, day, usage),
                        () -> new Verifier(certificates(authorities), day(day), GoRelease.NEWEST)
                                .accepts(certificates(leaf), usage));
    }

    static List<Certificate> certificates(String digest) {
        return digest.isEmpty()
                ? List.of()
                : kept(
                        List.of("certificates", digest),
                        () -> PemFile.onHost(digest, content(digest)).certificates());
    }
}
