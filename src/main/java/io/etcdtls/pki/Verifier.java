package io.etcdtls.pki;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.Extension;

/** One party's verdict on a chain that it is shown: its trusted CAs, its clock and its Go release. */
public record Verifier(List<Certificate> authorities, Instant now, GoRelease go) {
    /** A certificate that ends within this time is due for renewal. */
    public static final Duration SOON = Duration.ofDays(30);

    private static final int MAX_DEPTH = 10;
    // Go gives up after as many signature checks.
    private static final int MAX_CANDIDATES = 100;

    /** Empty when at least one path to a trusted CA is sound for every usage. */
    public List<Defect> judge(String where, List<Certificate> chain, Set<Usage> usages) {
        List<Defect> defects = judgeBestPath(where, chain, usages);
        return defects.isEmpty() ? unreadable(where, chain) : defects;
    }

    /** Go reads every certificate of a file, also one that no path needs. */
    public List<Defect> unreadable(String where, List<Certificate> certificates) {
        return certificates.stream()
                .flatMap(certificate -> Algorithms.unparsable(certificate, go)
                        .map(problem ->
                                algorithm(where, "The certificate " + certificate.subject() + " in this file", problem))
                        .stream())
                .toList();
    }

    private List<Defect> judgeBestPath(String where, List<Certificate> chain, Set<Usage> usages) {
        List<List<Certificate>> paths = paths(chain);
        if (!paths.isEmpty()) {
            return paths.stream()
                    .map(path -> judgePath(where, path, usages, true))
                    .min(Comparator.comparingInt(List::size))
                    .orElseThrow();
        }
        List<Defect> defects = judgePath(where, chain.subList(0, 1), usages, false);
        // A signature that cannot be checked leaves no path, and the algorithm is the cause to name.
        Stream.concat(
                        chain.stream().skip(1),
                        authorities.stream()
                                .filter(parent -> chain.stream().anyMatch(child -> child.namesAsIssuer(parent))))
                .forEach(parent -> Algorithms.keyProblem(parent, go)
                        .ifPresent(problem -> defects.add(algorithm(where, "Its CA " + parent.subject(), problem))));
        if (defects.stream().noneMatch(defect -> defect.kind() == Defect.Kind.ALGORITHM)) {
            defects.add(untrusted(where, chain));
        }
        return defects;
    }

    /** For a port with no CA file, where the trust path is not ours to see. */
    public List<Defect> judgeAlone(String where, List<Certificate> chain, Set<Usage> usages) {
        return judgePath(where, chain.subList(0, 1), usages, false);
    }

    public boolean accepts(List<Certificate> chain, Usage usage) {
        return !chain.isEmpty() && judge("", chain, Set.of(usage)).isEmpty();
    }

    /** The CA above the leaf that ends first. Of several paths to a trusted CA, the one that lasts longest counts. */
    public Optional<Certificate> firstCaToEnd(List<Certificate> chain) {
        Comparator<Certificate> byEnd = Comparator.comparing(Certificate::notAfter);
        return paths(chain).stream()
                .flatMap(path -> path.stream().skip(1).min(byEnd).stream())
                .max(byEnd);
    }

    public boolean caHasExpired(List<Certificate> chain) {
        return firstCaToEnd(chain).filter(ca -> now.isAfter(ca.notAfter())).isPresent();
    }

    /** Whether the leaf has expired, or a CA above it. */
    public boolean hasExpired(List<Certificate> chain) {
        return !chain.isEmpty() && (now.isAfter(chain.get(0).notAfter()) || caHasExpired(chain));
    }

    /** A chain that still works and ends soon. An ending CA is named first, since no renewal can outlast it. */
    public Optional<Defect> endsSoon(String where, List<Certificate> chain) {
        if (chain.isEmpty() || hasExpired(chain)) {
            return Optional.empty();
        }
        Predicate<Certificate> soon = certificate -> certificate.notAfter().isBefore(now.plus(SOON));
        return firstCaToEnd(chain)
                .filter(soon)
                .map(ca -> new Defect(
                        Defect.Kind.VALIDITY,
                        where,
                        "Its CA " + ca.subject() + " expires on " + ca.notAfter() + ".",
                        "Move to a new CA with \"etcdtls rotate -f PLAN --new-ca\"."))
                .or(() -> chain.stream()
                        .findFirst()
                        .filter(soon)
                        .map(leaf -> new Defect(
                                Defect.Kind.VALIDITY,
                                where,
                                "This certificate expires on " + leaf.notAfter() + ".",
                                "Renew it with \"etcdtls rotate -f PLAN\".")));
    }

    public boolean isFor(Certificate leaf, String host) {
        return leaf.isFor(host)
                || (go.fallsBackToCommonName()
                        && leaf.names().isEmpty()
                        && Addresses.literal(host).isEmpty()
                        && leaf.commonName().equalsIgnoreCase(host));
    }

    /** Every path from the leaf to a trusted certificate, by signature alone. */
    public List<List<Certificate>> paths(List<Certificate> chain) {
        List<List<Certificate>> found = new ArrayList<>();
        Deque<List<Certificate>> open = new ArrayDeque<>(chain.isEmpty() ? List.of() : List.of(chain.subList(0, 1)));
        int candidates = 0;
        while (!open.isEmpty()) {
            List<Certificate> path = open.remove();
            Certificate top = path.get(path.size() - 1);
            if (authorities.contains(top)) {
                found.add(path);
                continue;
            }
            for (Certificate parent : Stream.concat(authorities.stream(), chain.stream())
                    .distinct()
                    .toList()) {
                if (path.size() < MAX_DEPTH
                        && top.namesAsIssuer(parent)
                        && !path.contains(parent)
                        && candidates++ < MAX_CANDIDATES
                        && top.signedBy(parent)) {
                    open.add(Stream.concat(path.stream(), Stream.of(parent)).toList());
                }
            }
        }
        return found;
    }

    private List<Defect> judgePath(String where, List<Certificate> path, Set<Usage> usages, boolean anchored) {
        List<Defect> defects = new ArrayList<>();
        for (int depth = 0; depth < path.size(); depth++) {
            Certificate certificate = path.get(depth);
            String it = depth == 0 ? "This certificate" : "Its CA " + certificate.subject();
            Algorithms.problem(certificate, anchored && depth == path.size() - 1, go)
                    .ifPresent(problem -> defects.add(algorithm(where, it, problem)));
            if (now.isAfter(certificate.notAfter())) {
                boolean caEnded = path.stream().skip(1).anyMatch(ca -> now.isAfter(ca.notAfter()));
                defects.add(new Defect(
                        Defect.Kind.VALIDITY,
                        where,
                        it + " expired on " + certificate.notAfter() + ".",
                        (caEnded
                                        ? "Nothing from that CA works any more. If the cluster uses it, replace it with \"etcdtls rescue -f PLAN --new-ca --allow-downtime\"."
                                        : "If the cluster uses it, renew it with \"etcdtls rescue -f PLAN\". Otherwise reissue it.")
                                + " Check the host's clock first."));
            } else if (now.isBefore(certificate.notBefore())) {
                defects.add(new Defect(
                        Defect.Kind.VALIDITY,
                        where,
                        it + " is not valid before " + certificate.notBefore() + ".",
                        "Correct the host's clock, wait, or reissue it."));
            }
            String missing = usages.stream()
                    .sorted()
                    .filter(usage -> !certificate.allows(usage))
                    .map(Usage::label)
                    .collect(joining(" or "));
            if (!missing.isEmpty()) {
                String allowed = Arrays.stream(Usage.values())
                        .filter(certificate::allows)
                        .map(usage -> " allows " + usage.label() + " only, and")
                        .findFirst()
                        .orElse("");
                defects.add(new Defect(
                        Defect.Kind.USAGE,
                        where,
                        it + allowed + " does not allow " + missing + ".",
                        "Reissue it with "
                                + (usages.contains(Usage.SERVER) ? "serverAuth and clientAuth" : "clientAuth")
                                + "; certs-templates/ has the profile."));
            }
            if (depth > 0) {
                authorityProblem(path, depth)
                        .ifPresent(problem -> defects.add(new Defect(
                                Defect.Kind.CHAIN,
                                where,
                                it + " " + problem + ".",
                                "Issue the certificate from a CA that may sign it.")));
            }
        }
        if (anchored && go.checksPolicies() && !hasPolicy(path)) {
            defects.add(new Defect(
                    Defect.Kind.CHAIN,
                    where,
                    "A CA above this certificate requires a certificate policy, and none holds along the whole path.",
                    "Reissue it with that CA's policy."));
        }
        return defects;
    }

    private static boolean hasPolicy(List<Certificate> path) {
        try {
            return path.stream().noneMatch(Certificate::constrainsPolicies) || Policies.satisfied(path);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            // Go cannot read such an extension either.
            return false;
        }
    }

    private Optional<String> authorityProblem(List<Certificate> path, int depth) {
        Certificate authority = path.get(depth);
        if (depth < path.size() - 1 && authority.maySign() && !authority.mayBeIntermediate()) {
            return Optional.of("is of version 1, and so lacks the CA:TRUE that Go asks of an intermediate");
        }
        if (!authority.maySign()) {
            return Optional.of("may not sign certificates: it lacks CA:TRUE or keyCertSign");
        }
        if (depth - 1 > authority.maxPathLength()) {
            return Optional.of("allows at most " + authority.maxPathLength() + " intermediates below it");
        }
        Certificate leaf = path.get(0);
        if (go.fallsBackToCommonName()
                && authority.nameConstraints().isPresent()
                && leaf.holder().getExtension(Extension.subjectAlternativeName) == null
                && leaf.commonName().matches("[\\w*.:-]+")) {
            return Optional.of(
                    "has name constraints, and this Go release cannot apply them to a certificate without SANs");
        }
        List<String> forbidden = path.subList(0, go.constrainsIntermediates() ? depth : 1).stream()
                .flatMap(below -> NameLimits.forbidden(authority, below).stream())
                .toList();
        return forbidden.isEmpty()
                ? Optional.empty()
                : Optional.of("has name constraints that rule out " + String.join(", ", forbidden));
    }

    private static Defect algorithm(String where, String it, String problem) {
        return new Defect(
                Defect.Kind.ALGORITHM,
                where,
                it + " " + problem + ", which Go refuses.",
                "Reissue it with a P-256 or RSA-2048 key and SHA-256; certs-templates/ has the profile.");
    }

    private Defect untrusted(String where, List<Certificate> chain) {
        Certificate top = chain.get(chain.size() - 1);
        if (authorities.stream().anyMatch(top::namesAsIssuer)) {
            return new Defect(
                    Defect.Kind.CHAIN,
                    where,
                    "This certificate names " + top.issuer()
                            + " as its issuer, but the trusted CA of that name has another key and did not sign it.",
                    "Reissue it from the trusted CA, or add the CA that signed it to the CA file.");
        }
        return new Defect(
                Defect.Kind.CHAIN,
                where,
                "This certificate leads to no trusted CA: its issuer " + top.issuer() + " is unknown.",
                "Append the intermediate to this file, or add the CA that signed it to the CA file.");
    }
}
