package io.etcdtls.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Who runs this command, and where. */
public final class Whoami {
    private Whoami() {}

    public static String user() {
        return System.getProperty("user.name");
    }

    /** The kernel is asked first, because Java's way waits for a resolver. */
    public static String machine() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            try {
                return InetAddress.getLocalHost().getHostName();
            } catch (UnknownHostException e) {
                return "a machine of unknown name";
            }
        }
    }
}
