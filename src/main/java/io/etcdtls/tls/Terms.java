package io.etcdtls.tls;

import io.etcdtls.cluster.Stop;
import io.etcdtls.survey.Addressing;
import java.time.Duration;

/**
 * How a run may go about its work.
 *
 * @param tlsFolder where files go on the hosts, or empty for the usual place
 * @param restoresFiles whether files that have lost a member's TLS get it back first. That overrides somebody's edit.
 * @param addressing the names that the server certificates must have at the end, and where members move to
 * @param canary how long to look for clients that would be locked out, or zero
 */
public record Terms(
        String tlsFolder,
        Duration canary,
        boolean allowDowntime,
        Stop stop,
        boolean restoresFiles,
        Addressing addressing) {
    public Terms(String tlsFolder, Duration canary, boolean allowDowntime, Stop stop) {
        this(tlsFolder, canary, allowDowntime, stop, false, Addressing.NONE);
    }

    Terms with(boolean restores, Addressing planned) {
        return new Terms(tlsFolder, canary, allowDowntime, stop, restores, planned);
    }
}
