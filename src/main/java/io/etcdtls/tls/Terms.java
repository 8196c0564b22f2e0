package io.etcdtls.tls;

import io.etcdtls.cluster.Stop;
import java.time.Duration;

/**
 * How a run may go about its work.
 *
 * @param tlsFolder where files go on the hosts, or empty for the usual place
 * @param canary how long to look for clients that would be locked out, or zero
 */
public record Terms(String tlsFolder, Duration canary, boolean allowDowntime, Stop stop) {}
