package io.etcdtls.host;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;

/** The machine that etcdtls runs on, and the destinations that mean it. */
public final class ThisMachine {
    private static final String SCHEME = "local://";

    private ThisMachine() {}

    public static String name() {
        try {
            // Java's own lookup asks DNS, which can take seconds.
            Path kernel = Path.of("/proc/sys/kernel/hostname");
            return Files.exists(kernel)
                    ? Files.readString(kernel).strip()
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            return "unknown";
        }
    }

    /** What a plan says in place of an SSH destination. It has the name, so that no other machine takes it for itself. */
    public static String destination() {
        return SCHEME + name().replaceAll("[^\\w.-]", "_");
    }

    /** Whether this is some machine's {@link #destination}. */
    public static boolean isLocalDestination(String text) {
        return text.matches(SCHEME + "[\\w.-]+");
    }

    /** Refuses a local destination that is another machine's, or that the operator has not asked for. */
    static void require(String destination, boolean asked) {
        String machine = destination.substring(SCHEME.length());
        String otherwise = ", or put an SSH destination in place of " + destination + " in the plan.";
        if (!destination.equalsIgnoreCase(destination())) {
            throw Failure.invalid(
                    destination,
                    "The plan was written with --local on " + machine + ", and this machine is " + name() + ".",
                    "Run the command on " + machine + " with --local" + otherwise);
        }
        if (!asked) {
            throw Failure.invalid(
                    destination,
                    "The plan was written with --local, and has no SSH destination for this machine.",
                    "Add --local" + otherwise);
        }
    }

    static boolean isCalled(String host) {
        String own = name();
        return !Addresses.isLoopback(host)
                && (host.equalsIgnoreCase(own) || host.equalsIgnoreCase(own.replaceFirst("\\..*", "")));
    }

    /** Whether SSH to this host would end here. Another port on loopback is a forward to somewhere else. */
    static boolean answersAt(String host, int port) {
        try {
            for (InetAddress address : InetAddress.getAllByName(host)) {
                if (address.isLoopbackAddress() ? port != 22 : NetworkInterface.getByInetAddress(address) == null) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
