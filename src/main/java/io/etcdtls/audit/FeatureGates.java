package io.etcdtls.audit;

import io.etcdtls.deployment.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The feature gates of 3.6, and the experimental flags that they and the renamed flags replace. */
final class FeatureGates {
    static final Map<String, String> BY_OLD_FLAG = Map.of(
            "experimental-stop-grpc-service-on-defrag", "StopGRPCServiceOnDefrag",
            "experimental-initial-corrupt-check", "InitialCorruptCheck",
            "experimental-compact-hash-check-enabled", "CompactHashCheck",
            "experimental-txn-mode-write-with-shared-buffer", "TxnModeWriteWithSharedBuffer",
            "experimental-enable-lease-checkpoint", "LeaseCheckpoint",
            "experimental-enable-lease-checkpoint-persist", "LeaseCheckpointPersist");
    private static final Set<String> WITHOUT_A_FLAG = Set.of("SetMemberLocalAddr", "AllAlpha", "AllBeta");
    private static final Set<String> FROM_3_7 = Set.of("FastLeaseKeepAlive", "PriorityRequest");
    private static final String KEY = "feature-gates";

    private FeatureGates() {}

    static void judge(Startup startup) {
        Settings settings = startup.settings();
        Map<String, Boolean> gates = parse(startup);
        for (String old : settings.all().keySet()) {
            if (!old.startsWith("experimental-")) {
                continue;
            }
            String renamed = old.substring("experimental-".length()).replace("catch-up", "catchup");
            String gate = BY_OLD_FLAG.get(old);
            if (settings.has(old) && settings.has(renamed)) {
                startup.refuse(
                        FindingId.CONFIG_CONFLICT,
                        old,
                        old + " is set beside its new name " + renamed,
                        "Keep only " + renamed + ".");
            } else if (gate != null && settings.value(KEY).contains(gate)) {
                startup.refuse(
                        FindingId.CONFIG_CONFLICT,
                        old,
                        old + " is set beside its feature gate " + gate,
                        "Keep only the gate.");
            }
            if (gate != null) {
                gates.put(gate, settings.enabled(old));
            }
        }
        boolean alpha = gates.getOrDefault("AllAlpha", false);
        if (gates.getOrDefault("LeaseCheckpointPersist", alpha) && !gates.getOrDefault("LeaseCheckpoint", alpha)) {
            startup.refuse(
                    settings.has(KEY) ? KEY : "experimental-enable-lease-checkpoint-persist",
                    "Lease checkpoints are to be persisted, and are not turned on",
                    "Turn both on, or neither.");
        }
    }

    private static Map<String, Boolean> parse(Startup startup) {
        Map<String, Boolean> gates = new HashMap<>();
        for (String entry : startup.given(KEY).orElse("").split(",")) {
            String[] parts = entry.split("=", 2);
            String gate = parts[0].strip();
            if (entry.isEmpty()) {
                continue;
            }
            if (!BY_OLD_FLAG.containsValue(gate)
                    && !WITHOUT_A_FLAG.contains(gate)
                    && !(FROM_3_7.contains(gate) && startup.version().atLeast(3, 7))) {
                startup.refuse(
                        KEY,
                        "This release has no feature gate " + GoValues.shown(gate),
                        "Remove it, or correct its name.");
            } else if (parts.length < 2 || !GoValues.isSwitch(parts[1].strip())) {
                startup.refuse(
                        KEY, "The feature gate " + gate + " is neither true nor false", "Write " + gate + "=true.");
            } else {
                gates.put(gate, parts[1].strip().matches("[1tT].*"));
            }
        }
        return gates;
    }
}
