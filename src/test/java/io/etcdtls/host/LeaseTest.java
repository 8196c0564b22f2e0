package io.etcdtls.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseTest {
    @Test
    void aLongScriptDatesTheFileAheadAndKeepsItsStatus(@TempDir Path folder) throws Exception {
        Path file = Files.createFile(folder.resolve("it's held"));
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        Instant end = Instant.now().plus(Duration.ofMinutes(10));

        Script script = new Lease(file.toString(), 0).covering(Script.of("exit 7"), Duration.ofMinutes(10), 0);

        assertThat(new ProcessBuilder("/bin/sh", "-c", script.text()).start().waitFor())
                .isEqualTo(7);
        assertThat(Files.getLastModifiedTime(file).toInstant()).isAfter(end.minus(Lease.MAX_AGE));
    }

    @Test
    void scriptsThatLeaveNoRoomForAHeartbeatKeepTheFileFresh() {
        Random random = new Random(1);
        Lease lease = new Lease("holder", 0);
        long now = 0;
        long dated = 0;
        for (int i = 0; i < 1000; i++) {
            int deadline = 1 + random.nextInt(random.nextBoolean() ? 20 : 600);
            Script script = lease.covering(
                    Script.of(":"),
                    Duration.ofSeconds(deadline),
                    Duration.ofSeconds(now).toNanos());
            Matcher ahead = Pattern.compile("\\+ (\\d+)\\)").matcher(script.text());
            if (ahead.find()) {
                dated = now + Long.parseLong(ahead.group(1));
            }
            assertThat(now + deadline - dated).isLessThanOrEqualTo(Lease.MAX_AGE.toSeconds());
            now += random.nextInt(deadline + 1);
        }
    }
}
