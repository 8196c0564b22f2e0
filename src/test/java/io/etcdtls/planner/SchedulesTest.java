package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.certificates.CrossSignedCa;
import io.etcdtls.certificates.kubeadm.KubeadmPairs;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Wanted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Replays the stories in schedules.txt. Plain lines say what the operator asks for, and indented lines are the steps.
 * -Dtranscripts.rewrite writes the steps anew.
 */
class SchedulesTest {
    private static final Path STORIES = Path.of("src/test/resources/schedules.txt");

    private MemoryCluster cluster;
    private CertificateFolder planned;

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
                planned = MemoryCluster.folder("first");
            } else if (line.matches("[a-z].*")) {
                Schedule schedule = plan(words);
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

    private Schedule plan(String[] words) {
        List<String> all = List.of(words);
        boolean migrates = words[0].equals("migrate");
        CertificateFolder folder = migrates || words.length == 1 ? planned : MemoryCluster.folder(words[1]);
        Goal goal = new Goal(
                all.contains("peers")
                        ? Set.of(Side.PEER)
                        : all.contains("clients") ? Set.of(Side.CLIENT) : Set.of(Side.values()),
                migrates ? Goal.Plaintext.valueOf(words[1].toUpperCase(Locale.ROOT)) : Goal.Plaintext.KEEP,
                !all.contains("anonymous"),
                false,
                Goal.DEFAULT_SPARE_PORT);
        Survey survey = cluster.survey();
        Supply supply = TlsMembers.supply(survey, folder::credentials);
        Wanted observed = TlsMembers.asObserved(survey);
        Wanted wanted = switch (words[0]) {
            case "migrate" -> observed.securing(survey, survey.nodes(), goal, supply, true);
            case "rotate" ->
                observed.replacing(
                        survey, CrossSignedCa.between(planned, survey, supply).appliedTo(survey, supply));
            case "drop" -> observed.replacing(survey, supply).droppingOldCas(survey);
            default -> observed.withoutTls(survey, goal.sparePort());
        };
        planned = folder;
        return Planner.plan(
                survey,
                words[0].matches("rotate|drop")
                        ? new KubeadmPairs(survey, wanted.brought(), folder, MemoryCluster.NOW)
                                .appliedTo(wanted, Map.of())
                        : wanted);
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
