package io.etcdtls.deployment.systemd;

import io.etcdtls.deployment.SourceText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which of a unit's output reaches the system's journal. */
final class Journal {
    private static final String KEPT = "\\w+=(journal|kmsg|syslog)(\\+console)?";

    private Journal() {}

    /** For each of etcd's outputs whose warnings do not get there, the directive that is the cause. */
    static Map<String, SourceText> diversions(UnitFile unit) {
        Optional<SourceText> namespace = unit.directive("LogNamespace");
        // A line on a stream has the unit's one priority, whatever etcd thinks of it.
        Optional<SourceText> streams =
                namespace.or(() -> filter(unit, unit.last("SyslogLevel").orElse("info")));
        Optional<SourceText> out =
                unit.directive("StandardOutput").filter(line -> !line.text().matches(KEPT + "|.*=inherit"));
        Optional<SourceText> error = unit.directive("StandardError")
                .filter(line -> !line.text().endsWith("=inherit"))
                .or(() -> out)
                .filter(line -> !line.text().matches(KEPT));
        Map<String, SourceText> diversions = new HashMap<>();
        out.or(() -> streams).ifPresent(line -> diversions.put("stdout", line));
        error.or(() -> streams).ifPresent(line -> diversions.put("stderr", line));
        namespace.or(() -> filter(unit, "warning")).ifPresent(line -> diversions.put("systemd/journal", line));
        return Map.copyOf(diversions);
    }

    private static Optional<SourceText> filter(UnitFile unit, String level) {
        boolean dropsLevel = rank(unit.last("LogLevelMax").orElse("")) < rank(level);
        return dropsLevel ? unit.directive("LogLevelMax") : Optional.empty();
    }

    private static int rank(String level) {
        int named = List.of("emerg", "alert", "crit", "err", "warning", "notice", "info")
                .indexOf(level);
        return level.matches("[0-7]") ? Integer.parseInt(level) : named < 0 ? 7 : named;
    }
}
