package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Pkcs12Store;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportedPairTest {
    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());

    @TempDir
    Path directory;

    private CertificateFolder folder(String... clients) {
        CertificateFolder folder = CertificateFolder.at(directory.resolve("pki"));
        FolderIssuer.fill(folder, issuer, false, filling -> {
            filling.issueMembers(List.of(new FolderIssuer.Names("m1", List.of("192.0.2.1"), List.of("192.0.2.1"))));
            Stream.of(clients).forEach(name -> filling.client(name, name, false));
        });
        return folder;
    }

    private static ExportedPair export(CertificateFolder folder, String name, Credentials... ports) {
        return ExportedPair.of(ExportedPair.find(folder, name), folder, ClientPorts.of(Stream.of(ports)));
    }

    private Credentials port(Pair shown, List<Certificate> trusted) {
        return Credentials.of(
                issuer.leaf(new Issuer.Subject("server", "", List.of("192.0.2.1")), shown), PemFile.of("ca", trusted));
    }

    @Test
    void aSecretHoldsThePairAndInAChangeOfCaBothCas() throws Yaml.Malformed {
        CertificateFolder folder = folder("billing");
        Pair old = issuer.authority("old");
        List<Certificate> both = Authorities.union(folder.read("ca", "").certificates(), old.chain());
        ExportedPair pair = export(folder, "billing", port(old, both));
        Yaml secret = Yaml.parse(pair.secret());
        Function<String, PemFile> part = key -> PemFile.of(
                key,
                new String(Base64.getDecoder().decode(secret.at("data", key).text()), StandardCharsets.UTF_8));

        assertThat(secret.at("metadata", "name").text()).isEqualTo("billing-etcd-client");
        assertThat(new Pair(part.apply("tls.crt"), part.apply("tls.key")).defects())
                .isEmpty();
        assertThat(part.apply("ca.crt").certificates()).containsExactlyInAnyOrderElementsOf(both);
        assertThat(pair.isEarlierSecret(pair.secret())).isTrue();
        assertThat(pair.isEarlierSecret(pair.secret() + "  mine: eA==\n")).isFalse();
    }

    @Test
    void everyNameGivesAValidSecretNameOfItsOwn() {
        String[] names = {"a-b", "a_b", "A.B", "_", "x".repeat(60)};
        CertificateFolder folder = folder(names);

        assertThat(Stream.of(names).map(name -> export(folder, name).secretName()))
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("[a-z0-9][a-z0-9-]{0,61}[a-z0-9]"));
    }

    @Test
    void javaFindsThePairAndTheCaInThePkcs12File() throws Exception {
        CertificateFolder folder = folder("billing");
        Path file = Files.write(
                directory.resolve("a.p12"), export(folder, "billing").pkcs12("word"));
        KeyStore store = KeyStore.getInstance(file.toFile(), "word".toCharArray());

        assertThat(store.getKey("billing", "word".toCharArray())).isNotNull();
        assertThat(store.isCertificateEntry(
                        "etcd-ca-" + folder.read("ca", "").certificates().get(0).fingerprint()))
                .isTrue();
        assertThat(Pkcs12Store.holdsOnly(file, "billing", "word")).isTrue();
        assertThat(Pkcs12Store.holdsOnly(file, "search", "word")).isFalse();
        assertThat(Pkcs12Store.holdsOnly(folder.authorityKey(Side.CLIENT), "billing", "word"))
                .isFalse();
    }

    @Test
    void onlyAnApplicationsPairThatTheMembersAdmitIsExported() {
        CertificateFolder folder = folder("billing");
        Pair other = issuer.authority("other");

        for (String name : List.of("ca", "peer-ca", "client", "m1", "m1-peer", "../pki/ca")) {
            assertThatThrownBy(() -> export(folder, name)).hasMessageContaining("It has: billing.");
        }
        assertThatThrownBy(() -> export(folder, "billing", port(other, other.chain())))
                .hasMessageContaining("would not let");
    }
}
