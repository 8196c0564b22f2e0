package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.ReportedCommand;
import io.etcdtls.survey.ClientList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the page says of whole commands, however they end. */
class ReportTest {
    private static final String ROLLBACK = "etcdtls rollback -f plan.yaml --ssh-config 'my ssh' --yes";
    private static final String RESUME = "etcdtls resume -f plan.yaml --ssh-config 'my ssh' --yes";

    @TempDir
    Path work;

    private String page(Trial trial, Command command, boolean dryRun) throws IOException {
        return ReportedCommand.page(
                work.resolve("report.html"),
                command.operation.apply(trial.workspace),
                dryRun,
                reporter -> trial.run(command, dryRun, reporter).orElseThrow());
    }

    private static String leaf(Folder folder) {
        return ReportedCommand.fingerprint(folder.certificates
                .folder()
                .read("cert", "m1")
                .certificates()
                .get(0)
                .fingerprint());
    }

    private static Trial struck(Trial start, Fault.Kind kind, int at) {
        return new Trial(start, List.of(new Fault(kind, at)), 1);
    }

    private static ClientList client(String scheme) {
        return new ClientList(
                List.of(new ClientList.Client(
                        "m1",
                        "192.0.2.50",
                        Url.parseList("http://192.0.2.1:2379").get(0),
                        scheme,
                        1,
                        Optional.empty(),
                        false)),
                List.of(),
                Duration.ofSeconds(2));
    }

    @Test
    void aMigrationShowsAllThatABoardAsks() throws IOException {
        Trial trial = Trial.after(3, 0);
        trial.showClients(List.of(client("http"), client("https")).iterator()::next);

        assertThat(page(trial, Command.MIGRATE, false))
                .containsSubsequence(
                        "Exit 0: done",
                        "finished: 5 steps in all, and 5 restarts",
                        "What changed",
                        "m1, m2, m3: peers went from plaintext to mutual TLS.",
                        "clients can now use mutual TLS, and http is still served.",
                        "root on desk",
                        "c1: 3 voters, quorum 2",
                        "Risk",
                        "the failure of another stops the cluster",
                        "The way back",
                        ROLLBACK,
                        "as found",
                        "as left",
                        "Lowered by --ignore-check: quorum",
                        "Certificates before None.",
                        "Certificates after",
                        leaf(Folder.FIRST),
                        "Clients before",
                        "192.0.2.50 2379 1 http ",
                        "Clients after",
                        "192.0.2.50 2379 1 https",
                        "Diffs of",
                        "private key")
                .containsPattern("5 m\\d [^:]+ \\d\\d:\\d\\d:\\d\\d [\\d.]+ s passed: ")
                .doesNotContain("PRIVATE KEY", "throw-away", RESUME, "not taken");
    }

    @Test
    void aRotationAndItsRollbackShowBothSetsOfCertificates() throws IOException {
        Trial trial = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE);
        String first = leaf(Folder.FIRST);
        String renewed = leaf(Folder.RENEWED);

        assertThat(page(trial, Command.RENEW, false))
                .containsSubsequence(
                        "m1, m2, m3: the certificates changed.",
                        "Certificates before",
                        first,
                        "Certificates after",
                        renewed)
                .doesNotContain("went from", "CAs changed")
                .containsOnlyOnce(first);
        assertThat(page(trial, Command.ROLLBACK, true))
                .containsSubsequence(
                        "dry run", "Nothing was changed.", "in place", renewed, "would be installed", first)
                .doesNotContain("throw-away", ROLLBACK);
        assertThat(page(trial, Command.ROLLBACK, false))
                .containsSubsequence(
                        "was rolled back",
                        "Another rollback would undo an earlier run",
                        "undo ",
                        "passed",
                        renewed,
                        "Certificates after",
                        first,
                        "Diffs of the rollback")
                .doesNotContain(ROLLBACK);
    }

    @Test
    void aDryRunMarksOnlyTheCertificatesThatNoFileHolds() throws IOException {
        // The model's folders are in memory, as those are that a dry run issues into.
        String page = page(Trial.after(3, 0, Command.MIGRATE_AND_CLOSE), Command.NEW_CA, true);

        assertThat(page)
                .containsSubsequence(
                        RESUME,
                        ROLLBACK,
                        "would be installed",
                        "issues them afresh",
                        "OU=server (throw-away)",
                        leaf(Folder.NEW_CA))
                .doesNotContainPattern("CN=first \\w+ \\(throw-away\\)")
                .doesNotContain("Certificates after");
    }

    @Test
    void aFailedRunShowsTheStepThatFailedAndItsUndoing() throws IOException {
        assertThat(page(struck(Trial.after(3, 0), Fault.Kind.WILL_NOT_START_CHANGED, 1), Command.MIGRATE, false))
                .containsSubsequence(
                        "Exit 5",
                        "A check failed: ",
                        "was rolled back",
                        "did not pass",
                        "undo ",
                        "not taken by this command",
                        "Certificates after As last read from the hosts. None.")
                .doesNotContain(ROLLBACK, "What changed");
    }

    @Test
    void aRefusalSaysWhyAndOffersNoUndo() throws IOException {
        Trial trial = Trial.after(3, 0, Command.MIGRATE);
        trial.showClients(() -> client("http"));

        assertThat(page(trial, Command.MIGRATE_AND_CLOSE, false))
                .containsSubsequence(
                        "Exit 3",
                        "The audit found errors: plaintext-client",
                        "Nothing was changed.",
                        "cluster as found",
                        "192.0.2.50 2379 1 http")
                .doesNotContain(ROLLBACK, "Steps of");
    }

    @Test
    void aResumedRunTellsItsOwnStepsFromEarlierOnes() throws IOException {
        Trial trial = struck(Trial.after(3, 0), Fault.Kind.CRASH_AFTER_WRITE, 10);
        assertThat(trial.run(Command.MIGRATE)).isEmpty();

        assertThat(page(trial, Command.RESUME, false))
                .containsSubsequence(
                        "Exit 0",
                        ROLLBACK,
                        "in place from an earlier command",
                        "passed: ",
                        "Certificates after",
                        leaf(Folder.FIRST),
                        "Diffs of");
    }

    @Test
    void aFindingIsListedOnceWithItsMembers() throws IOException {
        assertThat(page(Trial.after(3, 0), Command.MIGRATE, true))
                .contains("Its purpose: Peers move to mutual TLS.", "plaintext-open m1, m2, m3")
                .containsOnlyOnce("plaintext-open")
                .containsOnlyOnce("Run etcdtls migrate.");
    }

    @Test
    void theFindingsFromBeforeAResumedRunLeaveOutThoseAfterIt() throws IOException {
        Trial trial = struck(Trial.after(3, 0), Fault.Kind.CRASH_AFTER_WRITE, 10);
        assertThat(trial.run(Command.MIGRATE)).isEmpty();

        assertThat(page(trial, Command.MIGRATE, false))
                .contains("Exit 0", "m1 The client port takes plaintext on http://192.0.2.1:2379. /etc/default/etcd")
                .doesNotContain("192.0.2.1:2379. That bypasses");
    }

    @Test
    void aRescueOffersNoRollback() throws IOException {
        assertThat(page(new Trial(Scenario.rescues(3).get(2).start(), List.of(), 1), Command.RESCUE, false))
                .containsSubsequence(
                        "Exit 0",
                        "No quorum",
                        "only goes forward",
                        "cert-validity",
                        leaf(Folder.BRIEF),
                        "Certificates after",
                        leaf(Folder.RENEWED))
                .doesNotContain(ROLLBACK);
    }

    @Test
    void onlyAReportLooksForClientsAndALookThatFailsStopsNothing() throws IOException {
        Trial trial = Trial.after(3, 0);
        trial.showClients(() -> {
            throw new AssertionError("nobody asked for a report");
        });
        assertThat(trial.run(Command.MIGRATE)).contains(Exit.DONE);

        trial.showClients(() -> {
            throw new UncheckedIOException(new IOException("no answer"));
        });
        assertThat(page(trial, Command.RENEW, false))
                .contains(
                        "Exit 0",
                        "The clients before the run could not be seen: no answer",
                        "The clients after the run could not be seen");
    }
}
