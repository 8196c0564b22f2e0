package io.etcdtls.pki;

import io.etcdtls.cluster.Addresses;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.jspecify.annotations.Nullable;

/** A CA's name constraints. Go applies them to every SAN of the leaf, not only to the one dialled. */
final class NameLimits {
    private static final Set<Integer> HANDLED = Set.of(
            GeneralName.dNSName, GeneralName.iPAddress, GeneralName.rfc822Name, GeneralName.uniformResourceIdentifier);
    private static final Pattern URI_HOST = Pattern.compile("[A-Za-z][\\w+.-]*://(?:[^/?#]*@)?(\\[[^\\]]*]|[^/?#:]*)");

    private NameLimits() {}

    /** A critical extension with a kind of name that Go does not check. */
    static Optional<String> unhandled(Certificate certificate) {
        Set<?> critical = certificate.holder().getCriticalExtensionOIDs();
        if (critical.contains(Extension.nameConstraints)
                && bases(certificate).anyMatch(base -> !HANDLED.contains(base.getTagNo()))) {
            return Optional.of(
                    "has critical name constraints on directory names, or another kind of name than hosts, addresses, e-mail and URIs");
        }
        return critical.contains(Extension.subjectAlternativeName)
                        && sans(certificate).noneMatch(name -> HANDLED.contains(name.getTagNo()))
                ? Optional.of("has critical SANs, none of which is a host, an address, an e-mail or a URI")
                : Optional.empty();
    }

    static Optional<String> malformed(Certificate certificate, GoRelease go) {
        if (certificate.nameConstraints().isPresent()
                && bases(certificate).findAny().isEmpty()) {
            return Optional.of("has name constraints that are empty");
        }
        if (bases(certificate)
                .anyMatch(base -> base.getTagNo() == GeneralName.uniformResourceIdentifier
                        && Addresses.literal(text(base)).isPresent())) {
            return Optional.of("has an address as a constraint on URIs");
        }
        return go.refusesNamesOutsideAscii()
                        && sans(certificate)
                                .anyMatch(name -> name.getTagNo() != GeneralName.iPAddress
                                        && HANDLED.contains(name.getTagNo())
                                        && !text(name).matches("\\p{ASCII}*"))
                ? Optional.of("has a SAN with characters outside ASCII")
                : Optional.empty();
    }

    private static Stream<GeneralName> bases(Certificate certificate) {
        return certificate.nameConstraints().stream()
                .flatMap(limits -> Stream.concat(
                        Stream.ofNullable(limits.getPermittedSubtrees()),
                        Stream.ofNullable(limits.getExcludedSubtrees())))
                .flatMap(Arrays::stream)
                .map(GeneralSubtree::getBase);
    }

    private static Stream<GeneralName> sans(Certificate certificate) {
        return Stream.ofNullable(GeneralNames.fromExtensions(
                        certificate.holder().getExtensions(), Extension.subjectAlternativeName))
                .flatMap(names -> Arrays.stream(names.getNames()));
    }

    private static String text(GeneralName name) {
        return name.getName().toString();
    }

    static List<String> forbidden(Certificate authority, Certificate leaf) {
        return authority.nameConstraints().stream()
                .flatMap(limits -> Stream.of(
                        leaf.dnsNames().stream()
                                // Go parses every name first, whatever the constraints are on.
                                .filter(name -> !name.matches("[!-~&&[^.]]+(\\.[!-~&&[^.]]+)*")
                                        || forbids(limits, GeneralName.dNSName, base -> inDomain(name, text(base)))),
                        leaf.addresses().stream()
                                .filter(address ->
                                        forbids(limits, GeneralName.iPAddress, base -> inNetwork(address, base))),
                        sans(leaf)
                                .filter(name -> name.getTagNo() == GeneralName.rfc822Name)
                                .map(NameLimits::text)
                                .filter(mail ->
                                        forbids(limits, GeneralName.rfc822Name, base -> inMailbox(mail, text(base)))),
                        sans(leaf)
                                .filter(name -> name.getTagNo() == GeneralName.uniformResourceIdentifier)
                                .map(NameLimits::text)
                                .filter(uri -> forbidsUri(limits, uri))))
                .flatMap(names -> names)
                .toList();
    }

    /** A URI with no host name cannot be compared, so any constraint on URIs rules it out, an exclusion too. */
    private static boolean forbidsUri(NameConstraints limits, String uri) {
        int type = GeneralName.uniformResourceIdentifier;
        Matcher parts = URI_HOST.matcher(uri);
        String host = parts.lookingAt() ? parts.group(1) : "";
        return (host.isEmpty()
                        || host.startsWith("[")
                        || Addresses.literal(host).isPresent())
                ? !bases(limits.getPermittedSubtrees(), type).isEmpty()
                        || !bases(limits.getExcludedSubtrees(), type).isEmpty()
                : forbids(limits, type, base -> inDomain(host, text(base)));
    }

    private static boolean inMailbox(String mail, String constraint) {
        int at = mail.lastIndexOf('@') + 1;
        return constraint.contains("@")
                ? mail.equalsIgnoreCase(constraint) && constraint.startsWith(mail.substring(0, at))
                : inDomain(mail.substring(at), constraint);
    }

    static boolean allows(Certificate authority, String dnsName) {
        return authority.nameConstraints().stream()
                .noneMatch(limits -> forbids(limits, GeneralName.dNSName, base -> inDomain(dnsName, text(base))));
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

    private static boolean inDomain(String name, String constraint) {
        String domain = constraint.toLowerCase(Locale.ROOT);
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
