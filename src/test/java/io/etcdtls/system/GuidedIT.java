package io.etcdtls.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives guided mode on a real pseudo-terminal, which tmux provides at 80 columns. */
class GuidedIT {
    @TempDir
    Path work;

    @AfterEach
    void closeTerminal() throws Exception {
        tmux("kill-server");
    }

    @Test
    void declinedThenRolledBackThenPausedAndFinished() throws Exception {
        OpensslPki mine = OpensslPki.sound(work.resolve("my-certificates"), 3);
        OpensslPki.sound(work.resolve("faulty"), 3)
                .member(2)
                .usage("serverAuth")
                .issue();
        try (Lab lab = Lab.builder().start()) {
            List<String> before = lab.fingerprint();
            assertThat(Tool.run("migrate", "--host", "m1").expect(2).err()).contains("--yes");

            open("TERM=dumb");
            answer("issue or mine?", "neither");
            answer("is not a choice", "mine");
            answer("Folder", "faulty");
            answer("would not work", "");
            answer("keep, loopback or close?", "");
            answer("Type yes", "y");
            answer("Only the whole word", "no");
            assertThat(await("exit 3"))
                    .contains("error cert-usage  m2", "+ETCD_PEER_CERT_FILE=", "Nothing was changed.");
            lab.assertUnchanged(before);

            open("");
            answer("Use it, or make a new one?", "new");
            answer("issue or mine?", "2");
            answer("Folder", "my-c\t");
            answer("keep, loopback or close?", "close");
            answer("Type yes", "yes");
            answer("Next is step 1/5", "");
            answer("Next is step 2/5", "diff");
            answer("Next is step 2/5", "c");
            answer("Next is step 3/5", "rollback");
            assertThat(await("exit 0")).contains("These certificates are sound.", "quorum margin 1", "was rolled back");
            lab.assertUnchanged(before);

            Path plan = work.resolve("etcdtls-plan.yaml");
            Files.writeString(plan, Files.readString(plan).replace("canary: 10s", "canary: 0s"));
            open("NO_COLOR=1");
            answer("Use it, or make a new one?", "");
            answer("Type yes", "yes");
            answer("Next is step 1/5", "");
            answer("Next is step 2/5", "pause");
            assertThat(await("exit 4")).contains("etcdtls resume -f etcdtls-plan.yaml");
            assertThat(tmux("capture-pane", "-p", "-e", "-S", "-")).doesNotContain("\u001B[3");

            open("");
            answer("Resume it?", "yes");
            answer("Next is step 2/5", "all");
            assertThat(await("exit 0")).contains("Plaintext: closed");
            lab.assertMutualTls(mine.folder());
        }
    }

    private void open(String environment) throws Exception {
        tmux(
                "new-session",
                "-d",
                "-x",
                "80",
                "-y",
                "24",
                "-c",
                work.toString(),
                "env " + environment + " '" + Tool.LAUNCHER + "' migrate --host m1; echo exit $?; sleep 600");
    }

    /** Waits for the question, and for the cursor to rest behind a prompt. */
    private void answer(String question, String keys) throws Exception {
        await(question);
        await(screen -> screen.stripTrailing().matches("(?s).*[\\]:]"));
        String asked = screen();
        tmux("send-keys", "-l", keys + "\r");
        await(screen -> !screen.equals(asked));
    }

    private String await(String text) throws Exception {
        return await(screen -> screen.replaceAll("\\s+", " ").contains(text));
    }

    private String await(Predicate<String> shown) throws Exception {
        for (Instant end = Instant.now().plusSeconds(180); !shown.test(screen()); Thread.sleep(200)) {
            assertThat(Instant.now()).as(screen()).isBefore(end);
        }
        return screen();
    }

    private String screen() throws Exception {
        return tmux("capture-pane", "-p", "-J", "-S", "-");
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
