package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TimeLeftTest {
    private static final Step RESTART = step(Step.Canary.NONE);
    private static final Step CLOSE = step(Step.Canary.PLAINTEXT);

    private final TimeLeft left = new TimeLeft();

    @Test
    void theStepsDoneSetThePace() {
        assertThat(left.of(List.of(RESTART), Duration.ZERO)).isEmpty();
        left.passed(RESTART, seconds(20));
        left.passed(RESTART, seconds(40));
        assertThat(left.of(List.of(RESTART, RESTART), seconds(5))).contains(seconds(55));
    }

    @Test
    void aStepThatOverrunsTakesNoTimeFromTheLaterOnes() {
        left.passed(RESTART, seconds(4));
        assertThat(left.of(List.of(RESTART, RESTART), seconds(60))).contains(seconds(4));
    }

    @Test
    void theCanaryIsAssumedUntilOneHasBeenTimed() {
        left.passed(RESTART, seconds(4));
        assertThat(left.of(List.of(CLOSE), Duration.ZERO)).contains(seconds(14));
        left.passed(CLOSE, seconds(64));
        assertThat(left.of(List.of(CLOSE, RESTART), Duration.ZERO)).contains(seconds(68));
    }

    @Test
    void beforeARunThePlansWaitsCount() {
        assertThat(TimeLeft.about(TimeLeft.expected(List.of(RESTART, CLOSE), seconds(3), seconds(120), seconds(30))))
                .isEqualTo("about 3 min");
    }

    private static Duration seconds(long count) {
        return Duration.ofSeconds(count);
    }

    private static Step step(Step.Canary canary) {
        MemberState state = new MemberState(List.of(), List.of(), Map.of());
        return new Step(
                "m1", "peer", 1, Step.Guard.FULL, true, true, canary, false, state, state, Map.of(), Optional.empty());
    }
}
