package io.etcdtls.journal;

import io.etcdtls.cluster.Goal;
import io.etcdtls.machine.Run;
import java.util.Optional;

/**
 * What is recorded before a run changes anything. It is all that a later process needs to finish or undo the run.
 *
 * @param goal empty in format 1, which did not record it
 */
public record RunStart(Run run, String command, Optional<Goal> goal, CertificateChange certificates) {
    /**
     * The plan's "certificates" section, as text, before the run and once it has finished.
     *
     * @param signer only the journal has it, since no host may choose what runs on the operator's machine
     */
    public record CertificateChange(String before, String after, Optional<SignerChange> signer) {
        public CertificateChange(String before, String after) {
            this(before, after, Optional.empty());
        }

        public static final CertificateChange NONE = new CertificateChange("", "");

        public boolean changes() {
            return !before.equals(after);
        }
    }

    /** The plan's sign command before and after, or empty text for none. */
    public record SignerChange(String before, String after) {}

    /** This start as the hosts store it, without the sign command. */
    public RunStart forHosts() {
        return with(new CertificateChange(certificates.before(), certificates.after()));
    }

    public RunStart with(CertificateChange other) {
        return new RunStart(run, command, goal, other);
    }
}
