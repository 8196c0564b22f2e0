package io.etcdtls.pki;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Every CA certificate at hand during an import, and the chains that they form. None of them is trusted by being here. */
record KnownCas(List<Certificate> authorities) {
    /** From a certificate up, as far as its issuers are at hand. Of two copies of a CA, one that is valid now is taken. */
    List<Certificate> path(Certificate start) {
        List<Certificate> path = new ArrayList<>();
        Optional<Certificate> next = Optional.of(start);
        while (next.isPresent()) {
            Certificate link = next.get();
            path.add(link);
            next = authorities.stream()
                    .filter(parent -> path.stream().noneMatch(parent::sameKey) && link.signedBy(parent))
                    .max(Comparator.comparing(KnownCas::valid)
                            .thenComparing(Certificate::selfIssued)
                            .thenComparing(Certificate::notAfter));
        }
        return path;
    }

    Certificate top(Certificate start) {
        List<Certificate> path = path(start);
        return path.get(path.size() - 1);
    }

    /** The CAs under the same root as these. Before the first leaf tells which root that is, all are kept. */
    List<Certificate> related(List<Certificate> issuers) {
        return authorities.stream()
                .filter(one -> issuers.isEmpty()
                        || issuers.stream().anyMatch(issuer -> top(issuer).sameKey(top(one))))
                .map(this::newest)
                .distinct()
                .toList();
    }

    /** A CA that was renewed with its own key lets nobody else in, and the earlier copy would end first. */
    Certificate newest(Certificate authority) {
        return authorities.stream()
                .filter(copy -> copy.sameKey(authority)
                        && copy.subject().equals(authority.subject())
                        && copy.issuer().equals(authority.issuer())
                        && valid(copy))
                .max(Comparator.comparing(Certificate::notAfter))
                .orElse(authority);
    }

    private static boolean valid(Certificate certificate) {
        return certificate.notBefore().isBefore(Instant.now())
                && certificate.notAfter().isAfter(Instant.now());
    }
}
