package io.etcdtls.planner;

import io.etcdtls.cluster.Blob;
import java.util.List;
import java.util.Map;

/** Steps, with the content of every file that they name, by digest. */
public record Schedule(List<Step> steps, Map<String, Blob> contents) {
    public static final Schedule EMPTY = new Schedule(List.of(), Map.of());

    public long restarts() {
        return steps.stream().filter(Step::restart).count();
    }
}
