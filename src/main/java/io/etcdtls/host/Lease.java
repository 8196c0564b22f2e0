package io.etcdtls.host;

import java.time.Duration;

/**
 * A file on a host whose time says that we are still there. A shell runs one script at a time, so a renewal cannot get
 * past a long one. It goes in front of that script, and dates the file ahead by as long as the script may take.
 */
final class Lease {
    /** The oldest that the file gets while a script runs. */
    static final Duration MAX_AGE = Duration.ofSeconds(30);

    private final String file;
    private long datedNanos;

    Lease(String file, long nowNanos) {
        this.file = file;
        this.datedNanos = nowNanos;
    }

    Script renewal(Duration ahead, long nowNanos) {
        datedNanos = nowNanos + ahead.toNanos();
        return Script.of("touch -c -d \"@$(($(date +%s) + " + ahead.toSeconds() + "))\" {}", file);
    }

    /** The script, with a renewal in front if the file could grow too old before the deadline. */
    Script covering(Script script, Duration deadline, long nowNanos) {
        if (nowNanos - datedNanos + deadline.toNanos() <= MAX_AGE.toNanos()) {
            return script;
        }
        Duration ahead = deadline.minus(Host.SCRIPT_DEADLINE);
        return renewal(ahead.isNegative() ? Duration.ZERO : ahead, nowNanos).then(script);
    }
}
