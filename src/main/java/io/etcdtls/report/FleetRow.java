package io.etcdtls.report;

import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Exit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a look at one cluster gave: a result, or the failure that stood in its way.
 *
 * @param name the cluster's name, or the path of a plan that cannot be read
 * @param exit what the command would exit with for this cluster alone
 */
public record FleetRow<T>(String name, String plan, Exit exit, Optional<T> result, Optional<Failure> failure) {
    public static <T> FleetRow<T> of(String name, String plan, Exit exit, T result) {
        return new FleetRow<>(name, plan, exit, Optional.of(result), Optional.empty());
    }

    /** A bug outweighs an invalid plan, and that outweighs a cluster that is not as it should be. */
    public static <T> Exit worst(List<FleetRow<T>> rows) {
        return rows.stream()
                .map(FleetRow::exit)
                .filter(exit -> exit != Exit.DONE)
                .min(Comparator.comparingInt(exit -> exit.code))
                .orElse(Exit.DONE);
    }

    /** Prints one row a cluster. The last column is its state, which for a failure is all that is known. */
    static <T> void table(Screen out, List<FleetRow<T>> rows, List<String> columns, Function<T, List<String>> cells) {
        List<List<String>> table = new ArrayList<>();
        table.add(Stream.concat(Stream.of("CLUSTER"), columns.stream()).toList());
        for (FleetRow<T> row : rows) {
            List<String> line = new ArrayList<>(List.of(row.name));
            if (row.result.isPresent()) {
                line.addAll(cells.apply(row.result.get()));
            } else {
                line.addAll(Collections.nCopies(columns.size() - 1, "-"));
                line.add(Screen.tone(Screen.Tone.BAD, row.exit == Exit.INVALID ? "invalid" : "failed"));
            }
            table.add(line);
        }
        out.table(table);
    }

    static <T> void json(Outputs outputs, List<FleetRow<T>> rows, Function<T, JsonDocument> document) {
        outputs.document(new JsonDocument.FleetDocument(rows.stream()
                .map(row -> new JsonDocument.ClusterItem(
                        row.name,
                        row.plan,
                        row.exit.code,
                        row.failure
                                .map(why -> new JsonDocument.ErrorItem(why.where(), why.problem(), why.remedy()))
                                .orElse(null),
                        row.result.map(document).orElse(null)))
                .toList()));
    }

    void explainFailure(Screen err) {
        failure.ifPresent(
                why -> err.error((name.equals(plan) ? "" : name + "  ") + why.where(), why.problem(), why.remedy()));
    }
}
