package io.etcdtls.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Drives guided mode on a real pseudo-terminal of 80 by 24, which tmux provides. No stage, from one answer to the next
 * question, may scroll off it. With -Dscreens=FILE, the screen at each question is added to that file.
 */
class GuidedIT {
    private static final int HEIGHT = 24;
    private static final String OPERATOR = "10.77.0.1";

    private long rowsAnswered;

    @TempDir
    Path work;

    @AfterEach
    void closeTerminal() throws Exception {
        tmux("kill-server");
    }

    @Test
    void declinedRolledBackPausedAndFinishedThenClosedOnceTheClientsHaveMoved() throws Exception {
        OpensslPki mine = OpensslPki.sound(work.resolve("my-certificates"), 3);
        OpensslPki.sound(work.resolve("faulty"), 3)
                .member(2)
                .usage("serverAuth")
                .issue();
        try (Lab lab = Lab.builder().start()) {
            List<String> before = lab.fingerprint();
            assertThat(Tool.run("migrate", "--host", "m1").expect(2).err()).contains("--yes");

            open("TERM=dumb", "");
            answer("issue or mine?", "neither");
            answer("is not a choice", "mine");
            answer("Folder", "faulty");
            assertThat(answer("would not work", "")).contains("error cert-usage  m2");
            assertThat(answer("keep, loopback or close?", "")).contains("looks for plaintext clients first");
            assertThat(confirm("y"))
                    .contains(
                            "5 steps and 5 restarts", "Peers move to mutual TLS", "It takes about", "Risk", "Way back")
                    .doesNotContain("+ETCD_");
            answer("Only the whole word", "diff");
            assertThat(answer("more lines", "") + answer("more lines", "q")).contains("+ETCD_PEER_CERT_FILE=");
            answer("Type yes", "no");
            assertThat(end(3)).contains("The cluster was not changed.");
            lab.assertUnchanged(before);

            open("", "");
            answer("Use it, or answer anew?", "new");
            answer("issue or mine?", "2");
            answer("Folder", "my-c\t");
            assertThat(answer("keep, loopback or close?", "keep")).contains("These certificates are sound.");
            confirm("yes");
            answer("Next is step 1/5", "");
            assertThat(answer("Next is step 2/5", "diff"))
                    .containsPattern("1/5 .* about \\d+ (s|min) left .* quorum margin 1");
            if (await("more line|continue, all").contains("more line")) {
                answer("more line", "q");
            }
            answer("continue, all", "c");
            answer("Next is step 3/5", "rollback");
            assertThat(end(0)).contains("was rolled back");
            lab.assertUnchanged(before);

            Path plan = work.resolve("etcdtls-plan.yaml");
            String edited = Files.readString(plan).replace("canary: 10s", "canary: 2s  # ours");
            Files.writeString(plan, edited);
            open("NO_COLOR=1", "");
            answer("Use it, or answer anew?", "");
            confirm("yes");
            answer("Next is step 1/5", "");
            answer("Next is step 2/5", "pause");
            assertThat(end(4)).contains("etcdtls resume -f etcdtls-plan.yaml");
            assertThat(tmux("capture-pane", "-p", "-e", "-S", "-")).doesNotContain("\u001B[3");

            open("", "");
            answer("Resume it?", "yes");
            answer("Next is step 2/5", "all");
            assertThat(answer("Show the settings", "yes"))
                    .contains(
                            "still open to clients",
                            "Next: move your clients",
                            "etcdtls migrate --host m1",
                            "etcdtls export -f")
                    .doesNotContain("etcdctl");
            assertThat(answer("more line", "q")).contains("etcdctl --endpoints=");
            end(0);
            assertThat(Tool.run("status", "-f", plan.toString()).expect(0).out())
                    .contains(
                            "as the plan wants it",
                            "Next: move your clients",
                            "migrate --host m1 --unit etcd.service --out " + plan);

            try (Witness client = Witness.plain(lab)) {
                open("", "--certs my-certificates");
                assertThat(pastPages("look again, settings or quit")).contains(OPERATOR);
                assertThat(client.finish().lost()).isZero();
            }
            answer("look again", "");
            assertThat(answer("settings or quit", "close"))
                    .containsPattern("No client (used|was seen on) plaintext")
                    .contains("/metrics");
            assertThat(pastPages("Type yes")).contains("3 restarts", "Plaintext closes");
            assertThat(plan).hasContent(edited);
            answer("Type yes", "yes");
            answer("Next is step 1/3", "all");
            assertThat(answer("Show the settings", "")).contains("Plaintext: closed", "etcdtls rotate -f");
            end(0);
            assertThat(plan).hasContent(edited.replace("plaintext: keep", "plaintext: close"));
            lab.assertMutualTls(mine.folder());

            open("", "");
            assertThat(pastPages("exit 0")).contains("the move to TLS is complete", "etcdtls certs expiry -f");

            // With no plan, as on a cluster that kubeadm made.
            open("", "--out adopted/plan.yaml");
            assertThat(pastPages("exit 0")).contains("on TLS already", "etcdtls rotate -f adopted/plan.yaml");
            assertThat(work.resolve("adopted/pki")).doesNotExist();
        }
    }

    private void open(String environment, String options) throws Exception {
        rowsAnswered = 0;
        tmux(
                "new-session",
                "-d",
                "-x",
                "80",
                "-y",
                String.valueOf(HEIGHT),
                "-c",
                work.toString(),
                "env " + environment + " '" + Tool.LAUNCHER + "' migrate --host m1 " + options
                        + "; echo exit $?; sleep 600");
    }

    /** Waits for the question and for the cursor to rest behind a prompt, and gives the stage that led to it. */
    private String answer(String question, String keys) throws Exception {
        await(Pattern.quote(question));
        String stage = await("[\\]:]$");
        assertFits();
        rowsAnswered = rows().size();
        tmux("send-keys", "-l", keys + "\r");
        return stage;
    }

    private String confirm(String keys) throws Exception {
        String shown = pastPages("Type yes");
        answer("Type yes", keys);
        return shown;
    }

    /** How many screens the warnings take is the audit's business. */
    private String pastPages(String text) throws Exception {
        StringBuilder shown = new StringBuilder();
        while (!await(Pattern.quote(text) + "|Enter to go on:|skips them:").contains(text)) {
            shown.append(answer("Enter", ""));
        }
        assertFits();
        return shown + stage();
    }

    private String end(int exit) throws Exception {
        String stage = await("exit " + exit);
        assertFits();
        return stage;
    }

    private void assertFits() throws Exception {
        String screens = System.getProperty("screens");
        if (screens != null) {
            Files.writeString(
                    Path.of(screens),
                    "=".repeat(80) + "\n" + tmux("capture-pane", "-p"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        }
        assertThat(rows().size() - rowsAnswered).as(stage()).isLessThanOrEqualTo(HEIGHT);
    }

    private String await(String regex) throws Exception {
        Instant end = Instant.now().plusSeconds(180);
        while (true) {
            String stage = stage();
            if (Pattern.compile(regex).matcher(stage.replaceAll("\\s+", " ")).find()) {
                return stage;
            }
            assertThat(stage).doesNotContainPattern("(?m)^exit \\d");
            assertThat(Instant.now()).as(stage).isBefore(end);
            Thread.sleep(200);
        }
    }

    /** What has appeared since the last answer, whether or not it is still in view. */
    private String stage() throws Exception {
        return rows().stream().skip(rowsAnswered).collect(Collectors.joining("\n"));
    }

    private List<String> rows() throws Exception {
        return tmux("capture-pane", "-p", "-S", "-").stripTrailing().lines().toList();
    }

    private String tmux(String... arguments) throws Exception {
        Process tmux = new ProcessBuilder(Stream.concat(
                                Stream.of(
                                        "tmux",
                                        "-f",
                                        "/dev/null",
                                        "-S",
                                        work.resolve("tmux").toString()),
                                Stream.of(arguments))
                        .toList())
                .redirectErrorStream(true)
                .start();
        String printed = new String(tmux.getInputStream().readAllBytes(), UTF_8);
        tmux.waitFor();
        return printed;
    }
}
