package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Json;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Whether etcd can set its logging up. */
final class LogRules {
    private static final Set<String> STREAMS = Set.of("default", "stderr", "stdout");
    private static final String OUTPUTS = "log-outputs";

    private LogRules() {}

    static void judge(Startup startup) {
        Settings settings = startup.settings();
        if (!startup.version().atLeast(3, 4)) {
            startup.requireOneOf("log-output", "default", "stderr", "stdout");
            return;
        }
        boolean modern = startup.has(Feature.ZAP_LOGGER_ONLY);
        startup.requireOneOf("logger", "zap", modern ? "zap" : "capnslog");
        startup.requireOneOf("log-format", "", "json", "console");
        boolean zap = modern || settings.value("logger").equals("zap");
        // From 3.5 the logger itself reads the level, in either case.
        String levels = "debug|info|warn|error|dpanic|panic|fatal";
        startup.given("log-level")
                .filter(level ->
                        !level.matches(modern ? "(?i)|" + levels : levels) && (zap || !settings.enabled("debug")))
                .ifPresent(level -> startup.refuse(
                        "log-level",
                        "log-level is " + GoValues.shown(level),
                        "Use debug, info, warn, error, panic or fatal."));
        if (!zap
                && startup.has(Feature.PANICS_ON_LEASE_CHECKPOINTS)
                && settings.enabled("experimental-enable-lease-checkpoint")
                && !settings.enabled("experimental-enable-lease-checkpoint-persist")) {
            startup.refuse(
                    "experimental-enable-lease-checkpoint",
                    "3.4 crashes on lease checkpoints that are not persisted, under its default logger",
                    "Set experimental-enable-lease-checkpoint-persist too, or logger to zap.");
        }
        Set<String> outputs = Set.copyOf(List.of(startup.given(OUTPUTS)
                .filter(list -> !list.isEmpty())
                .orElse("default")
                .split(",")));
        if (!zap && (outputs.size() > 1 || !STREAMS.containsAll(outputs))) {
            startup.refuse(
                    OUTPUTS,
                    "3.4's default logger takes one of default, stderr and stdout in log-outputs",
                    "Set logger to zap.");
        } else if (outputs.size() > 1 && (outputs.contains("default") || outputs.contains("systemd/journal"))) {
            startup.refuse(
                    OUTPUTS,
                    "log-outputs has another output beside default or systemd/journal",
                    "Use stderr in its place.");
        }
        if (settings.enabled("enable-log-rotation") && !settings.value(OUTPUTS).contains(SourceText.UNKNOWN)) {
            rotation(startup, outputs);
        }
    }

    private static void rotation(Startup startup, Set<String> outputs) {
        long files =
                outputs.stream().filter(output -> !STREAMS.contains(output)).count();
        if (files > 1 || (files == 0 && outputs.size() == 1)) {
            startup.refuse(
                    "enable-log-rotation",
                    "Log rotation needs exactly one file in log-outputs",
                    "Name one file there, or turn rotation off.");
        }
        startup.given("log-rotation-config-json")
                .filter(json -> !isObject(json))
                .ifPresent(json -> startup.refuse(
                        "log-rotation-config-json",
                        "log-rotation-config-json is not a JSON object",
                        "Correct it. A unit or a shell may have removed its quotes."));
    }

    private static boolean isObject(String json) {
        try {
            return Json.parse(json).isObject();
        } catch (IOException e) {
            return false;
        }
    }
}
