package io.etcdtls.audit;

import io.etcdtls.cluster.Stop;
import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Stops;
import java.util.List;
import java.util.Optional;

/** Says whether Patroni has to be paused. {@link Stops} has the reason. */
final class PatroniCheck implements Check {
    private static final String PAUSE =
            "Run \"patronictl pause --wait\" before the run, and \"patronictl resume\" after it.";

    @Override
    public void run(Outlook outlook, Report report) {
        Stops stops = Stops.of(
                outlook.survey(),
                outlook.wanted().map(wanted -> wanted.terms().stop()).orElse(Stop.AUTO));
        Patroni patroni = outlook.survey().patroni();
        String seen = patroni.scopes().isEmpty()
                ? "The plan says \"stop: kill\". "
                : "Patroni holds a leader lock here, for " + String.join(", ", patroni.scopes()) + ". ";
        Optional<String> unreadable = patroni.unreadable();
        List<String> paused = patroni.paused();
        if (!paused.isEmpty()) {
            warn(
                    report,
                    "Patroni is paused for " + String.join(", ", paused)
                            + ", so it would not replace a failed primary.",
                    "Run \"patronictl resume\" once no member has to restart any more.");
        }
        if (!paused.isEmpty() && paused.containsAll(patroni.scopes())) {
            return;
        }
        if (unreadable.isPresent() && stops.asked() != Stop.KILL) {
            warn(
                    report,
                    "Whether Patroni uses this cluster is unknown, because the keys cannot be read: " + unreadable.get()
                            + ". Members are stopped gracefully, which can make Patroni restart the primary.",
                    "Give a user or certificate that may read /service/. Or, if Patroni runs here, pause it for the run.");
        } else if (!stops.obstacles().isEmpty()) {
            warn(
                    report,
                    seen + "A member that stops gracefully can make Patroni restart the primary, and these will ("
                            + stops.describeObstacles() + ").",
                    PAUSE);
        } else if (!stops.killed().isEmpty() && outlook.survey().voters() < 3) {
            warn(
                    report,
                    seen + "This cluster serves nothing during a restart. If that outlasts retry_timeout, Patroni"
                            + " demotes the primary.",
                    PAUSE);
        } else if (!stops.killed().isEmpty()) {
            report.info(
                    FindingId.PATRONI_PAUSE,
                    "/service/",
                    seen + "Members are stopped with SIGKILL, because a graceful stop can fail a lease renewal.",
                    "Patroni needs no pause. To stop members gracefully, pause it and put \"stop: graceful\" in the plan.");
        }
    }

    private static void warn(Report report, String message, String remedy) {
        report.warning(FindingId.PATRONI_PAUSE, "/service/", message, remedy);
    }
}
