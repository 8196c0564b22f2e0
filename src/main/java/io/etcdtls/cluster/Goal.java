package io.etcdtls.cluster;

import java.util.Locale;
import java.util.Set;

/**
 * The state that a migration should reach.
 *
 * @param clientCertificates whether clients must show a certificate; peers always must
 * @param advertiseHttps advertise https to clients even while plaintext is kept
 * @param sparePort for a scheme that cannot share the client port
 */
public record Goal(
        Set<Side> sides, Plaintext plaintext, boolean clientCertificates, boolean advertiseHttps, int sparePort) {
    public static final int DEFAULT_SPARE_PORT = 2389;

    public enum Plaintext {
        /** An open port stays open, and a closed one stays closed. */
        KEEP,
        LOOPBACK,
        CLOSE,
        /** The only value that opens a closed port to the network. */
        OPEN;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Goal {
        sides = Set.copyOf(sides);
    }

    public static Goal of(Plaintext plaintext) {
        return new Goal(Set.of(Side.values()), plaintext, true, false, DEFAULT_SPARE_PORT);
    }

    public boolean secures(Side side) {
        return sides.contains(side);
    }

    public boolean closesPlaintext() {
        return secures(Side.CLIENT) && (plaintext == Plaintext.LOOPBACK || plaintext == Plaintext.CLOSE);
    }

    public Goal with(Plaintext other) {
        return new Goal(sides, other, clientCertificates, advertiseHttps, sparePort);
    }
}
