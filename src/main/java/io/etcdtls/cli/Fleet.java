package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.report.FleetRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Looks at the clusters of several plans in parallel. Whatever goes wrong with one stays in its own row. */
final class Fleet {
    // Each cluster holds connections, threads and buffers while it is looked at, so a large fleet takes turns.
    private static final int AT_ONCE = 20;

    private Fleet() {}

    /** The rows are in the order of the files. A file that is given twice, by whatever path, gets one. */
    static <T> List<FleetRow<T>> look(List<Path> files, Function<Plan, T> look, Function<T, Exit> verdict) {
        Map<Path, Path> distinct = new LinkedHashMap<>();
        files.forEach(file -> distinct.putIfAbsent(realPath(file), file));
        Map<Path, Plan> plans = new HashMap<>();
        Map<Path, FleetRow<T>> unread = new HashMap<>();
        // Plans are read in turn, because reading one may repair a certificate folder that another shares.
        for (Path file : distinct.values()) {
            try {
                plans.put(file, PlanReader.read(file));
            } catch (RuntimeException e) {
                unread.put(file, failed(file.toString(), file, e));
            }
        }
        Semaphore turns = new Semaphore(AT_ONCE);
        return Parallel.map(distinct.values(), file -> {
            Plan plan = plans.get(file);
            if (plan == null) {
                return Objects.requireNonNull(unread.get(file));
            }
            String name = name(plan, plans.values());
            turns.acquireUninterruptibly();
            try {
                T result = look.apply(plan);
                return FleetRow.of(name, file.toString(), verdict.apply(result), result);
            } catch (RuntimeException e) {
                return Fleet.<T>failed(name, file, e);
            } finally {
                turns.release();
            }
        });
    }

    /** Two clusters with one name would share their metrics, so each then gets its ID too. */
    private static String name(Plan plan, Collection<Plan> all) {
        boolean shared = all.stream()
                .anyMatch(other ->
                        other.name().equals(plan.name()) && !other.clusterId().equals(plan.clusterId()));
        return shared ? plan.title().orElse(plan.name()) : plan.name();
    }

    private static <T> FleetRow<T> failed(String name, Path file, RuntimeException thrown) {
        Exit exit = Exit.REFUSED;
        Failure failure;
        if (thrown instanceof Failure known) {
            failure = known;
            exit = Exit.of(known);
        } else if (thrown instanceof UncheckedIOException) {
            failure = Failure.hostLost(thrown);
        } else {
            failure = Failure.refused(
                    file.toString(),
                    "This is a bug in etcdtls: " + Failure.reason(thrown) + ".",
                    "Give this plan alone to see the stack trace.");
            exit = Exit.BUG;
        }
        return new FleetRow<>(name, file.toString(), exit, Optional.empty(), Optional.of(failure));
    }

    private static Path realPath(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException missing) {
            // Reading the plan will say what is wrong with it.
            return file;
        }
    }
}
