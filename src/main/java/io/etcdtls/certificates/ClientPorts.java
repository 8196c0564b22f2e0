package io.etcdtls.certificates;

import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the members' client ports show and trust, in every state that an application has to get through. It says which
 * pair and which CAs the application needs for that. Pure.
 */
public record ClientPorts(List<Credentials> states) {
    /** A port without TLS asks nothing of an application. */
    public static ClientPorts of(Stream<Credentials> ports) {
        return new ClientPorts(ports.filter(port -> !port.chain().isEmpty()).toList());
    }

    public ClientPorts and(ClientPorts others) {
        return of(Stream.concat(states.stream(), others.states.stream()));
    }

    public boolean serveTls() {
        return !states.isEmpty();
    }

    public boolean show(Credentials member) {
        return states.stream()
                .anyMatch(port -> member.chain().contains(port.chain().get(0)));
    }

    /** Whether every port lets this pair in. A port without a CA file asks for none. */
    public boolean admit(Pair pair, Instant now) {
        return pair.usable()
                && pair.defects().isEmpty()
                && states.stream()
                        .map(Credentials::authorities)
                        .distinct()
                        .allMatch(trusted -> trusted.isEmpty()
                                || new Verifier(trusted, now, GoRelease.LENIENT).accepts(pair.chain(), Usage.CLIENT));
    }

    /**
     * An application's CA file. A CA enters it only to verify what a member shows, or is about to. It leaves once the
     * members neither show nor trust it, so an older copy of the folder cannot bring a dropped CA back.
     *
     * @param ours the CAs of the certificate folders
     * @param roots further CAs that may lie above those
     * @param deployed what the file holds now
     */
    public List<Certificate> caFile(List<Certificate> ours, List<Certificate> roots, List<Certificate> deployed) {
        List<Certificate> trusted =
                states.stream().flatMap(port -> port.authorities().stream()).toList();
        List<Certificate> shown =
                states.stream().flatMap(port -> port.chain().stream().skip(1)).toList();
        Set<Certificate> file = new LinkedHashSet<>();
        // A CA that was renewed with its own key takes the place of the earlier one, which OpenSSL might pick.
        Authorities.union(ours, Authorities.without(deployed, ours)).stream()
                .filter(ca -> trusted.stream().anyMatch(ca::sameKey)
                        || states.stream().anyMatch(port -> vouches(ca, port.chain())))
                .forEach(file::add);
        List<Certificate> known = Stream.of(ours, roots, trusted, shown, deployed)
                .flatMap(List::stream)
                .toList();
        for (Credentials port : states) {
            if (!Authorities.vouchFor(List.copyOf(file), port.chain())) {
                known.stream()
                        .filter(ca -> vouches(ca, port.chain()))
                        .findFirst()
                        .ifPresent(file::add);
            }
        }
        // Go stops at any certificate in the file. OpenSSL goes on until it reaches one that signed itself.
        Deque<Certificate> open = new ArrayDeque<>(file);
        while (!open.isEmpty()) {
            Certificate below = open.remove();
            known.stream()
                    .filter(ca -> !below.selfIssued() && !ca.equals(below) && vouches(ca, List.of(below)))
                    .min(Comparator.comparing(ca -> !ca.selfIssued()))
                    .filter(file::add)
                    .ifPresent(open::add);
        }
        return List.copyOf(file);
    }

    private static boolean vouches(Certificate authority, List<Certificate> chain) {
        return Authorities.vouchFor(List.of(authority), chain);
    }
}
