package io.etcdtls.lifecycle;

import io.etcdtls.cluster.Failure;
import io.etcdtls.machine.Ending;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** The looks that only a report needs. They cost nothing without one, and never fail a command. */
final class ReportLooks {

    private ReportLooks() {}

    static void cluster(Session session) {
        look(session.reporter, "The cluster", session.cluster::survey).ifPresent(session.reporter::found);
    }

    /** A cluster that is in trouble is not kept waiting for a watch. */
    static void clientsBefore(Session session) {
        if (!session.sawClients()) {
            look(
                    session.reporter,
                    "The clients before the run",
                    () -> session.clients(
                            session.cluster.survey().nodes().stream()
                                            .allMatch(node -> node.health().serving())
                                    ? Session.GLANCE
                                    : Duration.ZERO));
        }
    }

    /** Any other ending has an operator waiting, or a host that does not answer. */
    static void clientsAfter(Session session, Ending ending) {
        if (ending == Ending.FINISHED || ending == Ending.ROLLED_BACK) {
            look(session.reporter, "The clients after the run", () -> session.clients(Session.GLANCE));
        }
    }

    static <T> Optional<T> look(Reporter reporter, String what, Supplier<T> look) {
        try {
            return reporter.keepsRecord() ? Optional.of(look.get()) : Optional.empty();
        } catch (RuntimeException e) {
            reporter.missed(what, Failure.reason(e));
            return Optional.empty();
        }
    }
}
