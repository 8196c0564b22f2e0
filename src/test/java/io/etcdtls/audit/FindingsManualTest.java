package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FindingsManualTest {
    private static final Path PAGE = Path.of("docs/findings.md");
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([a-z0-9-]+)` \\| [^|]+ \\| [^|]+ \\|$");

    @Test
    void everyFindingHasOneRowWithACauseAndARemedy() throws IOException {
        assertThat(ROW.matcher(Files.readString(PAGE)).results().map(row -> row.group(1)))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(FindingId.values()).map(FindingId::id).toList());
    }

    @Test
    void theLimitsOnSizeAndNestingAreTheCodes() throws IOException {
        assertThat(Files.readString(PAGE))
                .contains("| " + (LocalFiles.MAX_BYTES >> 20) + " MiB |", "| " + Yaml.MAX_DEPTH + " levels |");
    }
}
