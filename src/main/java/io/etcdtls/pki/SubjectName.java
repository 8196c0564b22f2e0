package io.etcdtls.pki;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** The subject of a new certificate, from its profile, its owner and the certificate that it takes the place of. */
final class SubjectName {
    private SubjectName() {}

    /**
     * A server certificate does not inherit a common name. The JSON gateway dials etcd with that certificate, so under
     * RBAC a request with no password would act as the user of that name. It has one only if its profile asks for that.
     */
    static X500Name of(Profile profile, Issuer.Subject subject) {
        boolean server = subject.profile().equals("server");
        String pattern = Certificate.part(profile.subject(), BCStyle.CN);
        String commonName = pattern.isEmpty() || keepsCommonName(subject, pattern)
                ? subject.commonName()
                : pattern.replace(Profile.OWNER, subject.owner());
        Optional<X500Name> kept = subject.like()
                .map(present -> server && !present.commonName().equals(commonName)
                        ? withCommonName(present.holder().getSubject(), commonName)
                        : present.holder().getSubject())
                .filter(name -> !server || name.getRDNs().length > 0);
        if (kept.isPresent()) {
            return kept.get();
        }
        X500Name named = new X500Name(Arrays.stream(profile.subject().getRDNs())
                .map(part -> new RDN(Arrays.stream(part.getTypesAndValues())
                        .map(attribute -> filledIn(attribute, subject.owner()))
                        .toArray(AttributeTypeAndValue[]::new)))
                .toArray(RDN[]::new));
        return Certificate.part(named, BCStyle.CN).equals(commonName) ? named : withCommonName(named, commonName);
    }

    /** Whether the common name that was asked for counts for more than the profile's. */
    private static boolean keepsCommonName(Issuer.Subject subject, String pattern) {
        String commonName = subject.commonName();
        String owner = subject.owner();
        // One fixed name would give a CA the name of its successor, and make all applications the same user.
        boolean fixed = !pattern.contains(Profile.OWNER);
        return switch (subject.profile()) {
            case "ca" -> fixed;
            // Under RBAC it is the user. A client that has another name than its file, or none, has a reason.
            case "client" -> commonName.isEmpty() ? !owner.equals("client") : fixed || !commonName.equals(owner);
            default -> owner.isEmpty();
        };
    }

    /** The name goes in after parsing, so a comma in it cannot add an attribute. */
    private static AttributeTypeAndValue filledIn(AttributeTypeAndValue attribute, String owner) {
        String value = attribute.getValue().toString();
        return value.contains(Profile.OWNER)
                ? new AttributeTypeAndValue(attribute.getType(), text(value.replace(Profile.OWNER, owner)))
                : attribute;
    }

    private static X500Name withCommonName(X500Name name, String commonName) {
        Stream<RDN> others = Arrays.stream(name.getRDNs())
                .map(part -> Arrays.stream(part.getTypesAndValues())
                        .filter(attribute -> !attribute.getType().equals(BCStyle.CN))
                        .toArray(AttributeTypeAndValue[]::new))
                .filter(rest -> rest.length > 0)
                .map(RDN::new);
        Stream<RDN> own = commonName.isEmpty() ? Stream.empty() : Stream.of(new RDN(BCStyle.CN, text(commonName)));
        return new X500Name(Stream.concat(others, own).toArray(RDN[]::new));
    }

    /** Given a plain string, BouncyCastle would read a leading "#" as hex. */
    private static DERUTF8String text(String value) {
        return new DERUTF8String(value);
    }
}
