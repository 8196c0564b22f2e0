package io.etcdtls.operation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Url;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.survey.ClientList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClosingTest {
    private static final String PLAN = """
            version: 1
            cluster-id: "e159b165f83c8f4b"
            members:
              - {name: m1, host: m1}  # plaintext: keep
            certificates:
              folder: pki
            """;

    @TempDir
    Path folder;

    @Test
    void onlyThePlaintextKeyChangesAndOnlyWhenRecorded() throws IOException {
        String saved = "\uFEFF" + (PLAN + "plaintext: \"keep\"  # for now\ncanary: 3s").replace("\n", "\r\n");
        Plan plan = PlanReader.read(Files.writeString(folder.resolve("plan.yaml"), saved));
        assertThat(Closing.of(plan).goal().plaintext()).isEqualTo(Goal.Plaintext.CLOSE);
        assertThat(Files.readString(plan.file())).isEqualTo(saved);
        Closing.record(plan);
        assertThat(Files.readString(plan.file())).isEqualTo(saved.replace("\"keep\"", "close"));
    }

    @Test
    void aPlanThatKeptPlaintextByDefaultGetsTheKey() throws IOException {
        Plan plan = PlanReader.read(Files.writeString(folder.resolve("plan.yaml"), PLAN));
        Closing.record(plan);
        assertThat(Files.readString(plan.file())).isEqualTo(PLAN + "plaintext: close\n");
    }

    @Test
    void whatCouldNotBeSeenIsNeverTakenForClear() {
        List<ClientList.Gap> gap = List.of(new ClientList.Gap("m1", "No tcpdump.", "Install it."));
        assertThat(verdict(List.of(), client("https", false), client("http", true)))
                .isEqualTo(Closing.Verdict.CLEAR);
        assertThat(verdict(List.of(), client("unknown", false))).isEqualTo(Closing.Verdict.UNSURE);
        assertThat(verdict(gap)).isEqualTo(Closing.Verdict.UNSURE);
        assertThat(verdict(gap, client("http", false))).isEqualTo(Closing.Verdict.IN_USE);
    }

    private static Closing.Verdict verdict(List<ClientList.Gap> gaps, ClientList.Client... clients) {
        return Closing.verdict(new ClientList(List.of(clients), gaps, Duration.ofSeconds(10)));
    }

    private static ClientList.Client client(String scheme, boolean probe) {
        return new ClientList.Client(
                "m1", "192.0.2.9", Url.parseList("http://192.0.2.1:2379").get(0), scheme, 1, Optional.empty(), probe);
    }
}
