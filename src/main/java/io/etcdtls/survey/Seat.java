package io.etcdtls.survey;

import io.etcdtls.launch.Starter;

/**
 * Where one member runs, as a plan or the command line says. Whatever is empty is found on the host.
 *
 * @param host an SSH destination
 */
public record Seat(String name, String host, Starter starter, String pidFile, String logFile, boolean sudo) {
    public static Seat on(String host, Starter starter) {
        return new Seat("", host, starter, "", "", true);
    }

    public Seat found(String foundName, Starter foundStarter) {
        return new Seat(foundName, host, foundStarter, pidFile, logFile, sudo);
    }
}
