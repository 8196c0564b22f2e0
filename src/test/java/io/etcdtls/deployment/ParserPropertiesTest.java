package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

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
    private final List<Note> notes = new ArrayList<>();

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
            assertThat(EnvironmentFile.systemd("f", file, notes::add))
                    .extracting(EnvironmentFile.Assignment::value)
                    .containsExactly(
                            new Located(value, "f:3"),
                            new Located("b", "f:" + file.lines().count()));
        }
        assertThat(notes).isEmpty();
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
            List<Unit.Directive> directives =
                    Unit.parse("u", "[Unit]\nA=b\n[Service]\nExecStart = " + line + "\n", notes::add);
            assertThat(directives).hasSize(1);
            assertThat(directives.get(0).value().where()).isEqualTo("u:4");
            assertThat(Words.split(directives.get(0).value().text())).isEqualTo(words);
        }
        assertThat(notes).isEmpty();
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
            Launch launch = MemoryHosts.launch(MemoryHosts.files(files));
            assertThat(launch.notes())
                    .as("%s", files)
                    .allMatch(note -> !note.where().isEmpty() && !note.remedy().isEmpty());
            reached += launch.invocation().isPresent() ? 1 : 0;
        }
        assertThat(reached).isGreaterThan(100);
    }
}
