package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher under an unkind shell, with no cluster. */
class LauncherIT {
    @TempDir
    Path work;

    @ParameterizedTest
    @ValueSource(strings = {"--help >/dev/full", "certs issue --help >&-", "--version <&- >&-"})
    void lostHelpIsNoSuccess(String arguments) {
        assertThat(shell("\"$0\" " + arguments).expect(2).words()).contains("output was lost", "Nothing was changed.");
    }

    @Test
    void aListOfWrittenFilesThatIsLostDoesNotDenyThem() {
        Result result = shell("\"$0\" certs issue --out new --csr --client a >/dev/full");

        assertThat(result.expect(6).words()).contains("output was lost", "Written on this machine: new/a-key.pem");
        assertThat(work.resolve("new/a.csr")).isNotEmptyFile();
    }

    @Test
    void aRefusedIssueWritesNothing() {
        assertThat(shell("\"$0\" certs issue --out new --csr --client a --client ca")
                        .expect(2)
                        .words())
                .contains("another meaning", "Nothing was changed.");
        assertThat(shell("\"$0\" certs issue --out new --client a").expect(2).words())
                .contains("There is no CA here", "Nothing was changed.")
                .doesNotContain("empty folder");
        assertThat(work).isEmptyDirectory();
    }

    @Test
    void namesOutsideAsciiSurviveTheCLocale() {
        // The shell spells the name, since this JVM's own locale may be unable to.
        Result result = shell("""
                name=$(printf 'gr\\303\\266\\303\\237e')
                "$0" certs issue --out "$name" --csr --client "$name" -o json && test -s "$name/$name.csr"
                """);

        assertThat(result.expect(0).out()).contains("größe/größe.csr");
    }

    private Result shell(String script) {
        return Tool.run(
                Path.of("/bin/sh"),
                Map.of("LC_ALL", "C"),
                "-c",
                "cd \"$1\" && " + script,
                Tool.LAUNCHER.toString(),
                work.toString());
    }
}
