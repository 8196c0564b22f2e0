package io.etcdtls.pki;

import io.etcdtls.cluster.Addresses;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.jspecify.annotations.Nullable;

/** A CA's name constraints. Go applies them to every SAN of the leaf, not only to the one dialled. */
final class NameLimits {
    private NameLimits() {}

    static List<String> forbidden(Certificate authority, Certificate leaf) {
        return authority.nameConstraints().stream()
                .flatMap(limits -> Stream.concat(
                        leaf.dnsNames().stream()
                                .filter(name -> forbids(limits, GeneralName.dNSName, base -> inDomain(name, base))),
                        leaf.addresses().stream()
                                .filter(address ->
                                        forbids(limits, GeneralName.iPAddress, base -> inNetwork(address, base)))))
                .toList();
    }

    static boolean allows(Certificate authority, String dnsName) {
        return authority.nameConstraints().stream()
                .noneMatch(limits -> forbids(limits, GeneralName.dNSName, base -> inDomain(dnsName, base)));
    }

    private static boolean forbids(NameConstraints limits, int type, Predicate<GeneralName> contains) {
        List<GeneralName> permitted = bases(limits.getPermittedSubtrees(), type);
        return bases(limits.getExcludedSubtrees(), type).stream().anyMatch(contains)
                || (!permitted.isEmpty() && permitted.stream().noneMatch(contains));
    }

    private static List<GeneralName> bases(GeneralSubtree @Nullable [] trees, int type) {
        return trees == null
                ? List.of()
                : Arrays.stream(trees)
                        .map(GeneralSubtree::getBase)
                        .filter(base -> base.getTagNo() == type)
                        .toList();
    }

    private static boolean inDomain(String name, GeneralName base) {
        String domain = base.getName().toString().toLowerCase(Locale.ROOT);
        String lower = name.toLowerCase(Locale.ROOT);
        return domain.isEmpty()
                || lower.equals(domain)
                || lower.endsWith(domain.startsWith(".") ? domain : "." + domain);
    }

    private static boolean inNetwork(String address, GeneralName base) {
        byte[] both = ASN1OctetString.getInstance(base.getName()).getOctets();
        int prefix = new BigInteger(1, Arrays.copyOfRange(both, both.length / 2, both.length)).bitCount();
        return Addresses.within(
                Addresses.literal(address).orElseThrow().getAddress(), Arrays.copyOf(both, both.length / 2), prefix);
    }
}
