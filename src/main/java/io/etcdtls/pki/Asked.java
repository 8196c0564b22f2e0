package io.etcdtls.pki;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;

/**
 * What an outside CA was asked for, and so what its answer is held to.
 *
 * @param hosts the names that it may not leave out
 * @param user a client's common name, which under RBAC is its user; empty if any will do
 */
record Asked(Set<Usage> usages, Collection<String> hosts, String user) {
    // A CA whose clock is a little ahead of ours has done nothing wrong. The audit goes by the hosts' clocks.
    private static final Duration SKEW = Duration.ofMinutes(1);

    /** What NAME.csr asks for, if it is there and is for this certificate's key. */
    static Optional<Asked> of(CertificateFolder folder, String name, Certificate leaf) {
        try (PEMParser parser =
                new PEMParser(new StringReader(LocalFiles.text(LocalFiles.read(folder.requestFile(name)))))) {
            if (!(parser.readObject() instanceof PKCS10CertificationRequest request)
                    || !request.getSubjectPublicKeyInfo().equals(leaf.holder().getSubjectPublicKeyInfo())) {
                return Optional.empty();
            }
            Extensions extensions = request.getRequestedExtensions();
            ExtendedKeyUsage purposes = ExtendedKeyUsage.fromExtensions(extensions);
            if (purposes == null) {
                return Optional.empty();
            }
            Set<Usage> usages = Arrays.stream(Usage.values())
                    .filter(usage -> purposes.hasKeyPurposeId(usage.purpose()))
                    .collect(Collectors.toSet());
            List<String> hosts = new ArrayList<>();
            Certificate.readNames(extensions, hosts, hosts);
            return Optional.of(new Asked(
                    usages,
                    hosts,
                    usages.contains(Usage.SERVER) ? "" : Certificate.part(request.getSubject(), BCStyle.CN)));
        } catch (IOException | RuntimeException noRequest) {
            return Optional.empty();
        }
    }

    /**
     * The first reason why this chain does not do.
     *
     * @param trusted with none, the leaf is judged alone
     */
    Optional<String> problem(List<Certificate> chain, List<Certificate> trusted) {
        Certificate leaf = chain.get(0);
        Instant now = Instant.now();
        Verifier verifier =
                new Verifier(trusted, leaf.notBefore().isAfter(now) ? now.plus(SKEW) : now, GoRelease.NEWEST);
        List<Defect> defects =
                trusted.isEmpty() ? verifier.judgeAlone("", chain, usages) : verifier.judge("", chain, usages);
        if (!defects.isEmpty()) {
            return Optional.of(defects.get(0).message());
        }
        if (leaf.mayBeIntermediate()) {
            return Optional.of("It is a CA's certificate, so its holder could let anybody in.");
        }
        List<String> missing = hosts.stream()
                .filter(host -> !leaf.isFor(host) && !isLoopback(host))
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            return Optional.of("It has " + leaf.describeNames() + ", and lacks " + String.join(", ", missing) + ".");
        }
        if (!user.isEmpty() && !user.equals(leaf.commonName())) {
            return Optional.of("Its common name is \"" + leaf.commonName() + "\", not \"" + user + "\".");
        }
        return Optional.empty();
    }

    /** Many CAs never sign these. The audit says whether a member can do without. */
    private static boolean isLoopback(String host) {
        return host.equals("localhost")
                || Addresses.literal(host)
                        .filter(InetAddress::isLoopbackAddress)
                        .isPresent();
    }
}
