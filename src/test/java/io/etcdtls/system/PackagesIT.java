package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive and the .deb that this build made, used away from the checkout. */
class PackagesIT {
    @TempDir
    static Path installed;

    @BeforeAll
    static void extractTheDeb() throws IOException {
        run("dpkg-deb", "--extract", built("etcdtls_*_all.deb"), installed);
    }

    @Test
    void theArchiveMigratesAClusterFromWhereverItIsUnpacked(@TempDir Path work) throws IOException {
        Path home = Files.createDirectory(work.resolve("with a space"));
        run("tar", "-xzf", built("etcdtls-*.tar.gz"), "-C", home, "--strip-components=1");
        Path launcher = home.resolve("bin/etcdtls");
        Path pki =
                OpensslPki.sound(Files.createDirectory(work.resolve("pki")), 1).folder();
        Path plan = work.resolve("plan.yaml");

        try (Lab lab = Lab.builder().members(1).start()) {
            run(
                    launcher,
                    "plan",
                    "--host=m1",
                    "--allow-downtime",
                    "--certs=" + pki,
                    "--plaintext=close",
                    "--canary=0s",
                    "--out=" + plan);
            run(launcher, "migrate", "-f", plan, "--yes");

            lab.assertMutualTls(pki);
        }
        assertThat(home.resolve("share/man/man1/etcdtls.1.gz")).isRegularFile();
    }

    @Test
    void theDebNeedsJavaAndSshAndRunsThroughItsLink() throws IOException {
        Path deb = built("etcdtls_*_all.deb");
        String version = run("dpkg-deb", "--field", deb, "Version").out().strip();

        assertThat(run("dpkg-deb", "--field", deb, "Depends").out())
                .contains("java17-runtime-headless", "openssh-client");
        assertThat(installed.resolve("usr/bin/etcdtls")).isSymbolicLink();
        assertThat(run(installed.resolve("usr/bin/etcdtls"), "--version").out()).isEqualTo("etcdtls " + version + "\n");
    }

    @Test
    void theDebHoldsTheManualAndOnlyWhatRuns() throws IOException {
        String contents =
                run("dpkg-deb", "--contents", built("etcdtls_*_all.deb")).out();

        assertThat(contents.lines()).allMatch(line -> line.matches("(l.{9}|[-d]rw.r-.r-.) root/root .*"));
        assertThat(contents)
                .contains(
                        "/LICENSE",
                        "/README.md",
                        "/playbooks/fleet/migrate.yaml",
                        "/certs-templates/cfssl.json",
                        "/examples/etcdtls-renew@.timer")
                .doesNotContain("junit", "assertj", "archunit", "json-schema-validator", "pom.xml");
        assertThat(installed.resolve("usr/share/doc/etcdtls/docs/plan.schema.json"))
                .isRegularFile();
    }

    @Test
    void everyCommandHasAManPageThatRendersCleanly() throws IOException {
        List<String> pages = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(installed.resolve("usr/share/man/man1"))) {
            for (Path file : files) {
                Result page = run("env", "MANWIDTH=120", "man", "--warnings", "--local-file", file);
                assertThat(page.err()).as(file.toString()).isEmpty();
                assertThat(page.out()).contains("SYNOPSIS", "--help", "EXIT STATUS", "EXAMPLES");
                pages.add(file.getFileName().toString());
            }
        }
        String commands = run(installed.resolve("usr/bin/etcdtls"), "--help")
                .out()
                .replaceFirst("(?s).*?\nCommands (.*?)\nExit codes:.*", "$1");
        assertThat(commands.lines().filter(line -> line.matches("  \\w.*")))
                .isNotEmpty()
                .allMatch(line -> pages.contains("etcdtls-" + line.strip().split(" ")[0] + ".1.gz"));
    }

    @Test
    void bashCompletesOptions() {
        String script = """
                source "$1"
                COMP_LINE='etcdtls migrate --dry' COMP_WORDS=(etcdtls migrate --dry) COMP_CWORD=2
                _complete_etcdtls
                echo "${COMPREPLY[@]}"
                """;
        Path completion = installed.resolve("usr/share/bash-completion/completions/etcdtls");

        assertThat(run("bash", "-c", script, "bash", completion).out()).isEqualTo("--dry-run\n");
    }

    @Test
    void zshCompletesFromTheFirstTabOn() {
        // zsh completes only on a terminal. The function shows what the line had become.
        String script = """
                zmodload zsh/zpty
                zpty shell zsh -f -i
                zpty -w shell "fpath=(${(q)1} \\$fpath); autoload compinit; compinit -u -D"
                zpty -w shell 'etcdtls() { echo "ran:$*"; exit }'
                zpty -w shell $'etcdtls migr\\t--dry\\t'
                zpty -r shell
                """;
        Path functions = installed.resolve("usr/share/zsh/vendor-completions");

        assertThat(run("timeout", "60", "zsh", "-f", "-c", script, "zsh", functions)
                        .out())
                .contains("ran:migrate --dry-run")
                .doesNotContain("not found");
    }

    private static Path built(String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(Path.of("target").toAbsolutePath(), glob)) {
            files.forEach(found::add);
        }
        assertThat(found)
                .as("target/%s, from a build without -Dpackages.skip", glob)
                .hasSize(1);
        return found.get(0);
    }

    private static Result run(Object program, Object... arguments) {
        String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
        return Tool.run(Path.of(program.toString()), Map.of(), words).expect(0);
    }
}
