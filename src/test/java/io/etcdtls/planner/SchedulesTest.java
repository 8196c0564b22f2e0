package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Url;
import io.etcdtls.tls.Wanted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Replays the stories in schedules.txt. Plain lines say what the operator asks for, and indented lines are the steps.
 * -Dtranscripts.rewrite writes the steps anew.
 */
class SchedulesTest {
    private static final Path STORIES = Path.of("src/test/resources/schedules.txt");

    private MemoryCluster cluster;

    @Test
    void everyStoryGivesItsSteps() throws IOException {
        StringBuilder told = new StringBuilder();
        for (String line : Files.readAllLines(STORIES)) {
            if (line.startsWith(" ")) {
                continue;
            }
            told.append(line).append('\n');
            String[] words = line.split(" ");
            if (words[0].equals("cluster")) {
                cluster = new MemoryCluster(Integer.parseInt(words[1]), words[2], words[3]);

            } else if (line.matches("[a-z].*")) {
                Wanted wanted = cluster.want(line);
                Schedule schedule = Planner.plan(cluster.survey(), wanted);
                for (Step step : schedule.steps()) {
                    told.append("    ").append(describe(step)).append('\n');
                    cluster.apply(schedule, step, true);
                }
            }
        }
        if (Boolean.getBoolean("transcripts.rewrite")) {
            Files.writeString(STORIES, told);
        }
        assertThat(told.toString()).isEqualTo(Files.readString(STORIES));
    }

    private static String describe(Step step) {
        List<String> changes = new ArrayList<>();
        if (step.movesUrls()) {
            changes.add("registered=" + Url.join(step.after().peerUrls()));
        }
        step.after().settings().forEach((key, value) -> {
            if (!value.equals(step.before().settings().get(key))) {
                changes.add(key + "=" + (value.startsWith("/") ? HostFile.name(value) : value));
            }
        });
        step.after().files().stream()
                .filter(file ->
                        !step.before().files().contains(file) && !file.content().equals(FileState.FOLDER))
                .map(file -> (file.holdsFile() ? "+" : "-") + HostFile.name(file.path()))
                .sorted()
                .forEach(changes::add);
        return (step.stage() + " " + step.member() + " " + step.title() + (step.restart() ? " [restart]" : "")
                        + (step.canary() == Step.Canary.NONE ? "" : " [" + step.canary() + "]") + ": "
                        + String.join(" ", changes))
                .replace("//192.0.2." + step.member().substring(1) + ":", "");
    }
}
