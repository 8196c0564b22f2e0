package io.etcdtls.lab;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for a condition, never for a fixed time. */
public final class Poll {
    private Poll() {}

    /** Returns whether the condition came true within the limit. */
    public static boolean until(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > limit.toNanos()) {
                return false;
            }
            pause(Duration.ofMillis(50));
        }
        return true;
    }

    static void pause(Duration time) {
        Io.unchecked(() -> {
            Thread.sleep(time.toMillis());
            return time;
        });
    }
}
