package io.etcdtls.certificates;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Verifier;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How long one certificate works.
 *
 * @param authority the CA on its chain that ends first
 */
public record CertificateTerm(String name, Certificate leaf, Optional<Certificate> authority) {
    public static Optional<CertificateTerm> of(String name, Pair pair, List<Certificate> trusted) {
        return pair.leaf()
                .map(leaf -> new CertificateTerm(
                        name,
                        leaf,
                        new Verifier(trusted, Instant.EPOCH, GoRelease.LENIENT).firstCaToEnd(pair.chain())));
    }

    public Instant end() {
        return endsWithItsCa() ? authority.orElseThrow().notAfter() : leaf.notAfter();
    }

    /** Then a new leaf from the same CA would end no later. */
    public boolean endsWithItsCa() {
        return authority.filter(ca -> !ca.notAfter().isAfter(leaf.notAfter())).isPresent();
    }
}
