package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Optional;

/**
 * Takes keys to the root shell where sudo records its input. The SSH user feeds them into a named pipe in a private
 * folder, so they touch no disk on the way, and sudo still records every command that root runs.
 */
final class SecretPipe implements AutoCloseable {
    private final Tunnel channel;
    private final String path;

    SecretPipe(Tunnels tunnels, List<String> lines) throws IOException {
        byte[] bytes = (String.join("\n", lines) + "\n").getBytes(UTF_8);
        // dd opens the pipe itself, so the timeout also ends a wait for a reader that never comes.
        String feed = "folder=$(mktemp -d) || exit; mkfifo -m 600 \"$folder/in\" && { " + Tunnels.announce()
                + "echo \"$folder/in\"; head -c " + bytes.length
                + " | timeout 60 dd of=\"$folder/in\"; } 2>/dev/null; rm -rf \"$folder\"";
        try {
            channel = Parallel.within(
                    Host.SCRIPT_DEADLINE, () -> tunnels.stream("/bin/sh -c " + Script.quote(feed), List.of()));
        } catch (IOException e) {
            throw new IOException(
                    "sudo records its input (log_input), and no pipe for the keys could be made in the SSH user's temporary folder ("
                            + Failure.reason(e) + ")");
        }
        try {
            path = Parallel.within(
                    Host.SCRIPT_DEADLINE,
                    () -> Optional.ofNullable(new BufferedReader(new InputStreamReader(channel.getInputStream(), UTF_8))
                                    .readLine())
                            .orElseThrow(() -> new IOException("the SSH connection was closed")));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        // A pipe takes little until root reads it.
        Parallel.background(() -> {
            try {
                channel.getOutputStream().write(bytes);
                channel.getOutputStream().flush();
            } catch (IOException e) {
                // The script finds its input cut short.
                channel.close();
            }
        });
    }

    String path() {
        return path;
    }

    @Override
    public void close() {
        channel.close();
    }
}
