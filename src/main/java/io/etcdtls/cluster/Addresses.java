package io.etcdtls.cluster;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;

/** IP literals, handled without ever asking a resolver. */
public final class Addresses {
    private Addresses() {}

    public static Optional<InetAddress> literal(String host) {
        String bare = host.contains("%") ? host.substring(0, host.indexOf('%')) : host;
        // Guava takes the digits of every script, and Go takes only ASCII.
        return CharMatcher.ascii().matchesAllOf(bare) && InetAddresses.isInetAddress(bare)
                ? Optional.of(InetAddresses.forString(bare))
                : Optional.empty();
    }

    /** One spelling for each host, so that {@code ::1} equals {@code 0:0:0:0:0:0:0:1}. */
    public static String canonical(String host) {
        return literal(host)
                .map(InetAddresses::toAddrString)
                .orElseGet(() -> host.toLowerCase(Locale.ROOT).replaceAll("\\.$", ""));
    }

    public static boolean isLoopback(String host) {
        return host.equalsIgnoreCase("localhost")
                || literal(host).filter(InetAddress::isLoopbackAddress).isPresent();
    }

    /** Whether an address lies in a network, both as raw bytes. */
    public static boolean within(byte[] address, byte[] network, int prefixBits) {
        int shift = address.length * 8 - prefixBits;
        return address.length == network.length
                && shift >= 0
                && new BigInteger(1, address).shiftRight(shift).equals(new BigInteger(1, network).shiftRight(shift));
    }
}
