package io.etcdtls.audit;

import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.Node;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Quotes the line with which a member's last start ended, and says what it means. */
final class StartFailureCheck implements Check.PerHost {

    private record Meaning(String pattern, String cause, String remedy) {}

    private static final String REPLACE =
            "Replace the member: etcdctl member remove, empty its data folder, member add, and start it with initial-cluster-state=existing.";
    private static final List<Meaning> MEANINGS = List.of(
            // First, since a setting's name may have a word such as "corrupt", and must not cost a member its data.
            new Meaning(
                    "flag provided but not defined|flag needs an argument|invalid (boolean )?value .* for |conflicting environment"
                            + "|cannot set --|cannot specify both flags|error unmarshaling JSON|error converting YAML",
                    "It refuses one of its settings.",
                    "Correct the setting that the line names."),
            new Meaning(
                    "couldn't find local name|but missing from --initial|--initial-cluster must include",
                    "It has no data, and its initial-cluster does not fit its name or its advertised peer URLs.",
                    "If it should have data, check data-dir and its mount. Otherwise correct initial-cluster."),
            new Meaning(
                    "has already been bootstrapped",
                    "Its data is gone, and the cluster knows the member already.",
                    "Check data-dir and its mount. If the data is lost: " + REPLACE),
            new Meaning(
                    "permanently removed",
                    "This member was removed from the cluster.",
                    "Empty its data folder, and add it again with etcdctl member add."),
            new Meaning("no space left", "Its disk is full.", "Free some space."),
            new Meaning(
                    "permission denied|read-only file system",
                    "etcd's user may not open a file or a port.",
                    "Correct the owner and mode, or the unit's sandbox."),
            new Meaning(
                    "invalid database|checksum error|freepages|page \\d+|snap(shot)?.*(not found|doesn't exist|does not exist)|crc mismatch|max entry size|(wal|WAL).*(not found|unexpected EOF|out of range)|tocommit\\(",
                    "Its data is damaged or incomplete.",
                    REPLACE),
            new Meaning(
                    "address already in use",
                    "Another process, or another of its own listeners, has that port.",
                    "Find it with ss -ltnp, and stop it or change the port."),
            new Meaning(
                    "cannot assign requested address",
                    "It listens on an address that this host does not have.",
                    "Correct the listen URL, or bring the address up."),
            new Meaning(
                    "file already locked",
                    "Another etcd uses this data folder.",
                    "Stop that process, or correct data-dir."),
            new Meaning(
                    "cluster ID mismatch|member count is unequal|unmatched member|error validating peerURLs",
                    "Its initial-cluster, or its data, does not fit the running cluster.",
                    "Use the settings that etcdctl member add printed, with an empty data folder."),
            new Meaning(
                    "cannot fetch cluster info",
                    "It has no data, and reaches no member to join through.",
                    "Check initial-cluster, the firewall and its peer certificate."),
            new Meaning(
                    "cannot be downgraded|invalid downgrade|incompatible with current running",
                    "This binary does not fit the cluster's version.",
                    "Install the release that the other members run."),
            new Meaning("data inconsistency|corrupt", "Its data differs from that of the other members.", REPLACE),
            new Meaning(
                    "tls: |x509: |KeyFile|key/cert|cannot listen on TLS",
                    "It cannot load a certificate or a key.",
                    "See the cert- findings for this member."),
            new Meaning(
                    "no such file|Failed to locate executable|Failed at step",
                    "A file, folder or user that it needs is missing.",
                    "Restore it, or correct the setting."),
            new Meaning(
                    "flag|invalid .*value|environment variable|error setting up",
                    "It refuses one of its settings.",
                    "Correct the setting that the line names."),
            new Meaning("oom-kill|out of memory", "It ran out of memory.", "Raise its memory limit."));
    private static final Meaning OTHER = new Meaning("", "", "Read the member's log around that line.");
    private static final Pattern FATAL = Pattern.compile(
            "\"level\":\"(fatal|panic)\"|\\t(FATAL|PANIC|fatal|panic)\\t| C \\| |(^|\\s)panic: |fatal error: |failed to verify flags|error verifying flags|\"failed to start\""
                    + "|flag provided but not defined|flag needs an argument|invalid (boolean )?value .* for |unexpected error setting up|permanently removed from the cluster"
                    + "|Failed at step|Failed to locate executable|result 'oom-kill'");
    // A member that systemd starts over and over is often seen in mid-start.
    private static final Duration STARTING = Duration.ofSeconds(10);

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        boolean settled = node.runtime()
                .process()
                .filter(process ->
                        process.started().plus(STARTING).isBefore(node.facts().clock()))
                .isPresent();
        if (!node.health().serving() && !settled) {
            explain(node.facts().log(), report);
        }
    }

    static void explain(List<String> log, Report report) {
        lastWords(log).map(MemberLog::shorten).ifPresent(line -> {
            Meaning meaning = MEANINGS.stream()
                    .filter(known ->
                            Pattern.compile(known.pattern).matcher(line).find())
                    .findFirst()
                    .orElse(OTHER);
            // The error is the one about quorum, which a script may have lowered. This is its explanation.
            report.warning(
                    FindingId.START_FAILURE,
                    "its log",
                    ("etcd ended. " + meaning.cause()).strip() + " It logged: " + line,
                    meaning.remedy());
        });
    }

    /** The last fatal line since the member last served. */
    static Optional<String> lastWords(List<String> log) {
        Optional<String> last = Optional.empty();
        boolean explained = false;
        for (String line : log) {
            if (line.contains(MemberLog.READY)) {
                last = Optional.empty();
                explained = false;
            } else if (FATAL.matcher(line).find()) {
                // Go repeats a logged panic without its details.
                boolean repeats = explained && line.contains("panic: ");
                explained = line.contains("\"level\":\"panic\"");
                last = repeats ? last : Optional.of(line);
            }
        }
        return last;
    }
}
