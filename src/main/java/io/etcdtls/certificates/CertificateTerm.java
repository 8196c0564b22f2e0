package io.etcdtls.certificates;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Verifier;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * How long one certificate works.
 *
 * @param authority the CA on its chain that ends first
 */
public record CertificateTerm(String name, Certificate leaf, Optional<Certificate> authority) {
    /** Of several paths to a trusted CA, the one that lasts longest counts. */
    public static Optional<CertificateTerm> of(String name, Pair pair, List<Certificate> trusted) {
        Comparator<Certificate> byEnd = Comparator.comparing(Certificate::notAfter);
        return pair.leaf()
                .map(leaf -> new CertificateTerm(
                        name,
                        leaf,
                        new Verifier(trusted, Instant.EPOCH, GoRelease.LENIENT)
                                .paths(pair.chain()).stream()
                                        .flatMap(path -> path.stream().skip(1).min(byEnd).stream())
                                        .max(byEnd)));
    }

    public Instant end() {
        return endsWithItsCa() ? authority.orElseThrow().notAfter() : leaf.notAfter();
    }

    /** Then a new leaf from the same CA would end no later. */
    public boolean endsWithItsCa() {
        return authority.filter(ca -> !ca.notAfter().isAfter(leaf.notAfter())).isPresent();
    }
}
