package io.etcdtls.deployment.systemd;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.MemoryHosts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded properties of the unit and environment-file parsers. */
class ParserPropertiesTest {
    private static final List<String> PIECES =
            List.of("a", "Z9", " ", "\t", "\"", "'", "\\", "$", "${A}", "`", "#", ";", "=", "%", "é", "\n", "--x");
    private static final List<String> SYNTAX = List.of(
            "[Service]\n",
            "\nExecStart=",
            "\nEnvironment=",
            "\nEnvironmentFile=",
            "/env",
            "/usr/bin/etcd ",
            "/bin/sh -c ",
            "/usr/bin/env ",
            "docker run ",
            "-e ",
            "-v ",
            "--name ",
            "--config-file ",
            "ETCD_NAME=",
            "$A",
            "$(",
            "${",
            "}",
            ")",
            "%i",
            "\\\n",
            "\r",
            "\0",
            "*",
            "@",
            "-",
            "|",
            "&&");

    private final Random random = new Random(1);
    private final List<ConfigProblem> problems = new ArrayList<>();

    private String text(List<String> pieces, int most) {
        return random.ints(random.nextInt(most), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    }

    @Test
    void anyValueSurvivesAnEnvironmentFile() {
        for (int i = 0; i < 3000; i++) {
            String value = text(PIECES, 8);
            String file = "# it's a comment\n\n" + EnvironmentFile.line("A", value)
                    + (random.nextBoolean() ? "\n" : "\r\n") + "  B = b \n";
            assertThat(EnvironmentFile.systemd("f", file, problems::add))
                    .extracting(EnvironmentFile.Assignment::value)
                    .containsExactly(
                            new SourceText(value, "f:3"),
                            new SourceText("b", "f:" + file.lines().count()));
        }
        assertThat(problems).isEmpty();
    }

    @Test
    void anyWordsSurviveQuotingAndContinuedLines() {
        for (int i = 0; i < 3000; i++) {
            List<String> words = Stream.generate(() -> text(PIECES, 5))
                    .limit(1 + random.nextInt(4))
                    .toList();
            String line = words.stream()
                    .map(word -> {
                        String quote = random.nextBoolean() ? "\"" : "'";
                        return quote
                                + word.replace("\\", "\\\\")
                                        .replace(quote, "\\" + quote)
                                        .replace("\n", "\\n")
                                + quote;
                    })
                    .collect(joining(List.of(" ", "\t ", " \\\n  ", "\\\r\n# comment\r\n")
                            .get(random.nextInt(4))));
            List<UnitFile.Directive> directives = UnitFile.parse(
                    "u", "[Unit]\nA=b\n[Service]\nExecStart = " + line + "\n", "[Service]", problems::add);
            assertThat(directives).hasSize(1);
            assertThat(directives.get(0).value().where()).isEqualTo("u:4");
            assertThat(UnitSyntax.split(directives.get(0).value().text())).isEqualTo(words);
        }
        assertThat(problems).isEmpty();
    }

    @Test
    void noTextMakesTheReadersThrowOrLoseAPlace() {
        List<String> all = Stream.concat(PIECES.stream(), SYNTAX.stream()).toList();
        List<String> starts =
                List.of("", "/usr/bin/etcd ", "/bin/sh -c ", "/usr/bin/docker run ", "/wrapper ", "/usr/bin/env ");
        int reached = 0;
        for (int i = 0; i < 3000; i++) {
            Map<String, String> files = Map.of(
                    "/etc/systemd/system/etcd.service",
                            "[Service]\nEnvironmentFile=/env\nExecStart=" + starts.get(i % starts.size())
                                    + text(all, 12),
                    "/env", text(all, 12),
                    "/wrapper", "#!/bin/sh\n" + text(all, 12));
            Deployment deployment = MemoryHosts.deployment(MemoryHosts.files(files));
            assertThat(deployment.problems())
                    .as("%s", files)
                    .allMatch(problem ->
                            !problem.where().isEmpty() && !problem.remedy().isEmpty());
            reached += deployment.command().isPresent() ? 1 : 0;
        }
        assertThat(reached).isGreaterThan(100);
    }
}
