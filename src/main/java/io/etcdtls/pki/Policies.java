package io.etcdtls.pki;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.PolicyConstraints;
import org.jspecify.annotations.Nullable;

/** Certificate policies along a path. They matter only where an intermediate requires one, and to Go only from 1.24. */
final class Policies {
    private static final String ANY = "2.5.29.32.0";

    private Policies() {}

    /** RFC 5280, 6.1, with the set of expected policies in place of the tree. The trusted CA has no say. */
    static boolean satisfied(List<Certificate> path) {
        int length = path.size() - 1;
        int explicit = length + 1;
        int any = length + 1;
        int mapping = length + 1;
        Set<String> valid = Set.of(ANY);
        for (int depth = length - 1; depth >= 0; depth--) {
            Certificate certificate = path.get(depth);
            Extensions extensions = certificate.holder().getExtensions();
            valid = narrow(valid, asserted(extensions), any > 0 || (depth > 0 && certificate.selfIssued()));
            if (explicit == 0 && valid.isEmpty()) {
                return false;
            }
            PolicyConstraints limits = PolicyConstraints.fromExtensions(extensions);
            if (depth == 0) {
                explicit = limits != null && BigInteger.ZERO.equals(limits.getRequireExplicitPolicyMapping())
                        ? 0
                        : Math.max(0, explicit - 1);
                continue;
            }
            valid = map(valid, extensions, mapping > 0);
            int step = certificate.selfIssued() ? 0 : 1;
            ASN1Encodable skip = Extensions.getExtensionParsedValue(extensions, Extension.inhibitAnyPolicy);
            explicit = lower(explicit - step, limits == null ? null : limits.getRequireExplicitPolicyMapping());
            mapping = lower(mapping - step, limits == null ? null : limits.getInhibitPolicyMapping());
            any = lower(
                    any - step,
                    skip == null ? null : ASN1Integer.getInstance(skip).getValue());
        }
        return explicit > 0 || !valid.isEmpty();
    }

    private static int lower(int count, @Nullable BigInteger limit) {
        return Math.max(
                0, limit == null ? count : limit.min(BigInteger.valueOf(count)).intValue());
    }

    private static Set<String> asserted(@Nullable Extensions extensions) {
        return Stream.ofNullable(CertificatePolicies.fromExtensions(extensions))
                .flatMap(policies -> Arrays.stream(policies.getPolicyInformation()))
                .map(policy -> policy.getPolicyIdentifier().getId())
                .collect(Collectors.toSet());
    }

    private static Set<String> narrow(Set<String> valid, Set<String> asserted, boolean anyCounts) {
        return Stream.concat(
                        asserted.stream()
                                .filter(policy ->
                                        !policy.equals(ANY) && (valid.contains(policy) || valid.contains(ANY))),
                        asserted.contains(ANY) && anyCounts ? valid.stream() : Stream.empty())
                .collect(Collectors.toSet());
    }

    private static Set<String> map(Set<String> valid, @Nullable Extensions extensions, boolean allowed) {
        ASN1Encodable mappings = Extensions.getExtensionParsedValue(extensions, Extension.policyMappings);
        if (mappings == null) {
            return valid;
        }
        Set<String> kept = new HashSet<>(valid);
        Set<String> added = new HashSet<>();
        for (ASN1Encodable entry : ASN1Sequence.getInstance(mappings)) {
            ASN1Sequence pair = ASN1Sequence.getInstance(entry);
            String from = pair.getObjectAt(0).toString();
            kept.remove(from);
            if (allowed && (valid.contains(from) || valid.contains(ANY))) {
                added.add(pair.getObjectAt(1).toString());
            }
        }
        kept.addAll(added);
        return kept;
    }
}
