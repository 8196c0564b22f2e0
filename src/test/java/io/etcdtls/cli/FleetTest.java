package io.etcdtls.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.FleetRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class FleetTest {
    @TempDir
    Path folder;

    private Path plan(String file, String id, String name) throws IOException {
        return Files.writeString(
                folder.resolve(file),
                "version: 1\ncluster-id: " + id + "\nname: " + name + "\nmembers: [{name: m1, host: m1}]\n");
    }

    @Test
    void aFailureStaysInItsRowAndTheGravestGivesTheExitCode() throws IOException {
        Path invalid = plan("invalid", "a4", "\"two\\nlines\"");
        List<FleetRow<String>> rows = Fleet.look(
                List.of(plan("up", "a1", "up"), plan("down", "a2", "down"), invalid, plan("bug", "a3", "bug")),
                plan -> switch (plan.name()) {
                    case "down" -> throw Failure.refused("m1", "It is down.", "Start it.");
                    case "bug" -> throw new IllegalStateException("unforeseen");
                    default -> "seen";
                },
                result -> Exit.DONE);

        assertThat(rows).extracting(FleetRow::name).containsExactly("up", "down", invalid.toString(), "bug");
        assertThat(rows).extracting(FleetRow::exit).containsExactly(Exit.DONE, Exit.REFUSED, Exit.INVALID, Exit.BUG);
        assertThat(rows.get(0).result()).contains("seen");
        for (int count = 1; count <= rows.size(); count++) {
            assertThat(FleetRow.worst(rows.subList(0, count)))
                    .isEqualTo(rows.get(count - 1).exit());
        }
    }

    @Test
    void aFileCountsOnceAndNoTwoClustersShareAName() throws IOException {
        Path east = plan("east", "a1", "east");
        List<Path> files = List.of(
                east,
                Files.createSymbolicLink(folder.resolve("link"), east),
                plan("twin", "a2", "east"),
                plan("nameless", "a3", ""));

        assertThat(Fleet.look(files, Plan::clusterId, result -> Exit.DONE))
                .extracting(FleetRow::name)
                .containsExactly("east (a1)", "east (a2)", "a3");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void oneClusterDoesNotWaitForAnother() throws IOException {
        Phaser both = new Phaser(2);

        assertThat(Fleet.look(
                        List.of(plan("a", "a1", "a"), plan("b", "a2", "b")),
                        plan -> both.arriveAndAwaitAdvance(),
                        result -> Exit.DONE))
                .extracting(FleetRow::exit)
                .containsExactly(Exit.DONE, Exit.DONE);
    }
}
