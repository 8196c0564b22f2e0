package io.etcdtls.cluster;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** IP literals, handled without ever asking a resolver. */
public final class Addresses {
    private static final Pattern IPV4 =
            Pattern.compile("((25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)\\.){3}(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)");
    private static final Pattern IPV6 = Pattern.compile("[0-9a-fA-F]*:[0-9a-fA-F:.]+");

    private Addresses() {}

    public static Optional<InetAddress> literal(String host) {
        String bare = host.contains("%") ? host.substring(0, host.indexOf('%')) : host;
        try {
            if (IPV4.matcher(bare).matches()) {
                return Optional.of(InetAddress.getAllByName(bare)[0]);
            }
            // Brackets make Java refuse a malformed literal where it would otherwise look it up.
            return IPV6.matcher(bare).matches()
                    ? Optional.of(InetAddress.getAllByName("[" + bare + "]")[0])
                    : Optional.empty();
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }

    /** One spelling for each host, so that {@code ::1} equals {@code 0:0:0:0:0:0:0:1}. */
    public static String canonical(String host) {
        return literal(host)
                .map(Addresses::text)
                .orElseGet(() -> host.toLowerCase(Locale.ROOT).replaceAll("\\.$", ""));
    }

    public static String text(InetAddress address) {
        String full = address.getHostAddress();
        for (int zeros = 8; zeros >= 2; zeros--) {
            Matcher run =
                    Pattern.compile("(^|:)0(:0){" + (zeros - 1) + "}(:|$)").matcher(full);
            if (run.find()) {
                return run.replaceFirst("::");
            }
        }
        return full;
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
