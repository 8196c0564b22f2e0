package io.etcdtls.host;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * How to log in to one host.
 *
 * @param keyName the name under which known_hosts lists it
 */
public record SshTarget(
        String alias,
        String hostName,
        int port,
        String user,
        String keyName,
        List<Path> identities,
        boolean identitiesOnly,
        Optional<String> agentSocket,
        List<Path> knownHosts,
        Optional<SshTarget> jump,
        Optional<String> proxyCommand) {

    /** Turns what the operator typed into a target. */
    public interface Resolver {
        SshTarget resolve(String alias);
    }

    /** Whether the SSH configuration says anything special about how to reach this name. */
    public boolean configured() {
        return !hostName.equalsIgnoreCase(alias) || port != 22 || jump.isPresent() || proxyCommand.isPresent();
    }
}
