package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SnapshotBarTest {
    private final StringBuilder printed = new StringBuilder();
    private final AtomicLong nanos = new AtomicLong();

    private void after(long millis, SnapshotBar bar, long megabytes) {
        nanos.addAndGet(millis * 1_000_000);
        bar.show(megabytes * 1_000_000, 3_000_000_000L);
    }

    @Test
    void aTerminalGetsOneLineThatIsRedrawnAndThenCleared() {
        SnapshotBar bar = new SnapshotBar(printed::append, true, nanos::get);
        after(4000, bar, 1000);
        after(10, bar, 1001);
        bar.clear();

        assertThat(printed)
                .hasToString(
                        "\rSnapshot [##########....................] 1000 of 3000 MB, about 8 s left\u001B[K\r\u001B[K");
    }

    @Test
    void aLogGetsAPlainLineEveryTenSeconds() {
        SnapshotBar bar = new SnapshotBar(printed::append, false, nanos::get);
        after(9000, bar, 900);
        after(1000, bar, 1000);
        bar.clear();

        assertThat(printed).hasToString("Snapshot: 1000 of 3000 MB, about 20 s left\n");
    }
}
