package io.etcdtls.survey;

import io.etcdtls.deployment.Starter;

/**
 * Where one member runs, as a plan or the command line says. Whatever is empty is found on the host.
 *
 * @param host an SSH destination
 */
public record MemberLocation(String name, String host, Starter starter, String pidFile, String logFile, boolean sudo) {
    public static MemberLocation on(String host, Starter starter) {
        return new MemberLocation("", host, starter, "", "", true);
    }

    public MemberLocation found(String foundName, Starter foundStarter) {
        return new MemberLocation(foundName, host, foundStarter, pidFile, logFile, sudo);
    }
}
