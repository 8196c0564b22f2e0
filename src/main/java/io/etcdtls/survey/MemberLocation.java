package io.etcdtls.survey;

import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.SshConfig;
import io.etcdtls.host.ThisMachine;
import java.util.List;

/**
 * Where one member runs, as a plan or the command line says. Whatever is empty is found on the host.
 *
 * @param host an SSH destination, or a machine's own in a plan that was written there with --local
 */
public record MemberLocation(
        String name, String host, StartedBy startedBy, String pidFile, String logFile, boolean sudo) {
    public static MemberLocation on(String host, StartedBy startedBy) {
        return new MemberLocation("", host, startedBy, "", "", true);
    }

    public static boolean isHost(String text) {
        return SshConfig.isDestination(text) || ThisMachine.isLocalDestination(text);
    }

    /** What a command that we suggest for these members needs after its plan. */
    public static String localFlag(List<MemberLocation> members) {
        return members.stream().anyMatch(member -> ThisMachine.isLocalDestination(member.host)) ? " --local" : "";
    }

    /** How a command line names this host. */
    public String option() {
        return ThisMachine.isLocalDestination(host) ? "--local" : "--host " + host;
    }

    public MemberLocation found(String foundName, StartedBy foundStartedBy) {
        return new MemberLocation(foundName, host, foundStartedBy, pidFile, logFile, sudo);
    }
}
