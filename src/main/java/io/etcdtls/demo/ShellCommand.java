package io.etcdtls.demo;

import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.sshd.server.command.AbstractCommandSupport;

/** Runs one SSH command through /bin/sh, as OpenSSH does. */
final class ShellCommand extends AbstractCommandSupport {
    ShellCommand(String command) {
        super(command, null);
    }

    @Override
    public void run() {
        try {
            Process process = new ProcessBuilder("/bin/sh", "-c", getCommand()).start();
            Parallel.background(() -> {
                copy(getInputStream(), process.getOutputStream());
                Parallel.closeQuietly(process.getOutputStream());
            });
            Parallel.background(() -> copy(process.getErrorStream(), getErrorStream()));
            copy(process.getInputStream(), getOutputStream());
            onExit(process.onExit().join().exitValue());
        } catch (IOException e) {
            onExit(127, Failure.reason(e));
        }
    }

    private static void copy(InputStream from, OutputStream to) {
        byte[] buffer = new byte[8192];
        try {
            for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
                to.write(buffer, 0, count);
                to.flush();
            }
        } catch (IOException e) {
            Parallel.closeQuietly(from);
        }
    }
}
