package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds the setting that keeps a rejected client out of the log that the canary reads. */
final class QuietLog {
    private QuietLog() {}

    /** The setting as "name=value", and its place. */
    static Optional<SourceText> cause(Node node) {
        Settings settings = node.settings();
        boolean zap =
                !node.has(Feature.OLD_LOG_FLAGS) || settings.value("logger").equals("zap");
        // zap logs a rejection as a warning. The older logger ignores log-level, and logs it as information of "embed".
        if (zap && settings.value("log-level").matches("(?i)error|d?panic|fatal")) {
            return setting(node, "log-level");
        }
        if (!zap && packageLevel(settings).matches("CRITICAL|ERROR|WARNING|NOTICE|[CEWN0-3]")) {
            return setting(node, "log-package-levels");
        }
        // The plan's word counts, and the canary's marker proves it.
        if (!node.location().logFile().isEmpty()) {
            return Optional.empty();
        }
        List<String> outputs = Arrays.stream(settings.value("log-outputs").split(",", -1))
                .map(output -> output.isEmpty() ? settings.value("log-output") : output)
                .toList();
        Optional<String> file =
                outputs.stream().filter(output -> output.startsWith("/")).findFirst();
        if (file.isPresent()) {
            return file.get().startsWith("/dev/") ? setting(node, "log-outputs") : Optional.empty();
        }
        List<Optional<SourceText>> losses = outputs.stream()
                .map(output -> switch (output) {
                    case "", "default", "stderr" -> node.deployment().divertsLog("stderr");
                    case "stdout", "systemd/journal" -> node.deployment().divertsLog(output);
                    default -> setting(node, "log-outputs");
                })
                .toList();
        return losses.stream().allMatch(Optional::isPresent) ? losses.get(0) : Optional.empty();
    }

    private static String packageLevel(Settings settings) {
        List<String> levels = List.of(settings.value("log-package-levels").split(","));
        return level(levels, "embed=").or(() -> level(levels, "*=")).orElse("");
    }

    private static Optional<String> level(List<String> levels, String prefix) {
        return levels.stream()
                .filter(level -> level.startsWith(prefix))
                .map(level -> level.substring(prefix.length()))
                .findFirst();
    }

    private static Optional<SourceText> setting(Node node, String key) {
        return Optional.of(new SourceText(key + "=" + node.settings().value(key), node.where(key)));
    }
}
