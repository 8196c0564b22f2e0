package io.etcdtls.survey;

import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.SshConfig;

/**
 * Where one member runs, as a plan or the command line says. Whatever is empty is found on the host.
 *
 * @param host an SSH destination
 */
public record MemberLocation(
        String name, String host, StartedBy startedBy, String pidFile, String logFile, boolean sudo) {
    public static MemberLocation on(String host, StartedBy startedBy) {
        return new MemberLocation("", host, startedBy, "", "", true);
    }

    public static boolean isHost(String text) {
        return SshConfig.isDestination(text);
    }

    public MemberLocation found(String foundName, StartedBy foundStartedBy) {
        return new MemberLocation(foundName, host, foundStartedBy, pidFile, logFile, sudo);
    }
}
