package io.etcdtls.simulation;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Usage;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Who may knock at a port. The handshakes are worked out from a member's files, with none of the product's TLS model. */
enum ClientKind {
    PLAINTEXT,
    PLAINTEXT_ON_LOOPBACK,
    /** It verifies nothing either, as clients of auto-tls do. */
    NO_CERTIFICATE,
    /** It has a pair from the first CA, and trusts only that. */
    OLD_CA,
    NEW_CA,
    /** It has a pair from the first CA, and was given the bundle of both. */
    BOTH_CAS,
    /** As the one before, and it speaks nothing newer than TLS 1.2. */
    OLD_PROTOCOL,
    /** As BOTH_CAS, with the pair that gets revoked. */
    LEAKED;

    static final Set<ClientKind> ALL = Set.of(values());
    static final Set<ClientKind> ON_TLS = Set.of(NO_CERTIFICATE, OLD_CA, NEW_CA, BOTH_CAS, OLD_PROTOCOL, LEAKED);

    /** Those with a pair from this folder's CA. */
    static Set<ClientKind> certifiedBy(Folder folder) {
        return folder == Folder.NEW_CA ? Set.of(NEW_CA) : Set.of(OLD_CA, BOTH_CAS, OLD_PROTOCOL, LEAKED);
    }

    /** Who could get in at this port by any means. Where plaintext is open to the network, that is everybody. */
    static Set<ClientKind> admitted(Disks.Disk boot, Side side) {
        return Disks.kept(
                List.of("admitted", boot, side),
                () -> PLAINTEXT.accepted(boot, side)
                        ? ALL
                        : Arrays.stream(values())
                                .filter(kind -> kind.accepted(boot, side))
                                .collect(Collectors.toSet()));
    }

    /** Who works with this member's client port as they are set up. */
    static Set<ClientKind> served(ModelMember member, int day) {
        String chain = member.chain(Side.CLIENT);
        return Disks.kept(
                List.of("served", member.boot, chain, day),
                () -> Arrays.stream(values())
                        .filter(kind -> kind.accepted(member.boot, Side.CLIENT) && kind.verifies(chain, day))
                        .collect(Collectors.toSet()));
    }

    boolean usesTls() {
        return ON_TLS.contains(this);
    }

    boolean dials(Url listener) {
        return listener.secure() == usesTls() && listener.loopback() == (this == PLAINTEXT_ON_LOOPBACK);
    }

    private boolean accepted(Disks.Disk boot, Side side) {
        if (boot.settings.listeners(side).stream().noneMatch(this::dials)) {
            return false;
        }
        if ((this == OLD_PROTOCOL && boot.settings.value("tls-min-version").equals("TLS1.3"))
                || (this == LEAKED && boot.revokesTheLeakedPair(side))) {
            return false;
        }
        if (!usesTls() || boot.autoTls(side) || !boot.settings.has(side.caFile())) {
            return true;
        }
        Folder own = this == NEW_CA ? Folder.NEW_CA : Folder.FIRST;
        return this != NO_CERTIFICATE && Disks.trusts(boot.trust(side), own.digest("cert", "m9"), 0);
    }

    private boolean verifies(String chain, int day) {
        List<Folder> trusted = switch (this) {
            case OLD_CA -> List.of(Folder.FIRST);
            case NEW_CA -> List.of(Folder.NEW_CA);
            case BOTH_CAS, OLD_PROTOCOL, LEAKED -> List.of(Folder.FIRST, Folder.NEW_CA);
            case PLAINTEXT, PLAINTEXT_ON_LOOPBACK, NO_CERTIFICATE -> List.of();
        };
        return trusted.isEmpty()
                || trusted.stream().anyMatch(folder -> Disks.trusts(folder.digest("ca", ""), chain, day, Usage.SERVER));
    }
}
