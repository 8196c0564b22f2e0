package io.etcdtls.audit;

import io.etcdtls.survey.Survey;
import java.util.function.Consumer;

/** A stopping member's gateway can answer with an error that Patroni does not retry, and takes for a lost lock. */
final class PatroniCheck implements Check {
    @Override
    public void run(Survey survey, Consumer<Finding> sink) {
        if (!survey.patroniScopes().isEmpty()) {
            new Report("", sink)
                    .warning(
                            FindingId.PATRONI_PAUSE,
                            "/service/",
                            "Patroni holds a leader lock here, for " + String.join(", ", survey.patroniScopes())
                                    + ". Unless it is paused, any restart of etcd can make it restart the primary.",
                            "Run \"patronictl pause --wait\" before the run, and \"patronictl resume\" after it.");
        }
    }
}
