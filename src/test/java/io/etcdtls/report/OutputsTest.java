package io.etcdtls.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Output;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.machine.Event;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.MemberLog;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputsTest {
    private static final String PROXY = "HTTPS_PROXY=http://ann:hunter2@proxy.test";
    private static final String HIDDEN = "HTTPS_PROXY=http://(hidden)@proxy.test";

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final PrintStream stdout = new PrintStream(out, true, UTF_8);
    private final Outputs outputs = new Outputs(stdout, new PrintStream(err, true, UTF_8), true);

    @ParameterizedTest
    @CsvSource({
        "DONE, false, INVALID",
        "DONE, true, NEEDS_OPERATOR",
        "REFUSED, false, REFUSED",
        "ROLLED_BACK, true, ROLLED_BACK"
    })
    void lostOutputNeverEndsInZeroNorDeniesAChange(Exit own, boolean changed, Exit expected) {
        stdout.close();
        if (changed) {
            outputs.changes().clusterChanged();
        }
        outputs.exit(own);

        assertThat(outputs.finish(own)).isEqualTo(expected);
        assertThat(err.toString(UTF_8))
                .contains("output was lost", changed ? "The cluster was changed" : "Nothing was changed.");
    }

    @Test
    void aLostReportShowsInTheLastEvent() {
        outputs.changes().clusterChanged();
        outputs.reportLost(Failure.invalid("change.html", "It cannot be written.", "Make room."));
        outputs.exit(Exit.DONE);

        assertThat(out.toString(UTF_8)).contains("\"code\":6");
        assertThat(outputs.finish(Exit.DONE)).isEqualTo(Exit.NEEDS_OPERATOR);
    }

    @Test
    void aRefusalAfterStagingNamesWhatStays() {
        outputs.changes().wroteOnHosts("/var/lib/etcdtls");
        outputs.changes().wrote(Path.of("plan.yaml.journal"));
        outputs.failure(Failure.refused("snapshot", "It failed.", "Make room."));

        assertThat(err.toString(UTF_8))
                .contains("The cluster was not changed.", "under /var/lib/etcdtls", "plan.yaml.journal")
                .doesNotContain("Nothing was changed");
    }

    @Test
    void noViewShowsAProxysPassword() {
        AuditView.refuse(
                outputs,
                new Audit(List.of(
                        new Finding(FindingId.CONFIG_PENDING, Finding.Severity.ERROR, "m1", "m1", PROXY, "Restart."))));
        Step step = new Step(
                "m1",
                "trust",
                0,
                Step.Guard.FULL,
                true,
                false,
                Step.Canary.NONE,
                false,
                file("old"),
                file("new"),
                Map.of(),
                Optional.empty());
        List<String> diff = StepsView.diff(step, Map.of("old", Blob.of(PROXY), "new", Blob.of(PROXY + "\nA=b")));

        assertThat(List.of(
                        out.toString(UTF_8),
                        err.toString(UTF_8),
                        String.join("\n", diff),
                        PageTemplateTest.fullPage(PROXY),
                        new JsonEvent.OutcomeEvent("stopped", "", List.of(PROXY)).line(Instant.EPOCH),
                        Event.of(Event.Type.ROLLING_BACK, PROXY).detail(),
                        new Output(1, "", PROXY).complaint()))
                .allSatisfy(text -> assertThat(text).contains(HIDDEN).doesNotContain("hunter2"));
        assertThat(MemberLog.shorten("x".repeat(269) + " " + PROXY)).doesNotContain("hunter");
    }

    private static MemberState file(String content) {
        return new MemberState(List.of(), List.of(new FileState("/etc/default/etcd", content, "644", "")), Map.of());
    }
}
