package io.etcdtls.planfile;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PlaybooksTest {
    static List<Path> playbooks() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("playbooks"))) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("playbooks")
    void loadsAndLocksNoClientOut(Path playbook) {
        Plan plan = PlanReader.read(playbook);
        assertThat(plan.members()).hasSize(3);
        assertThat(plan.goal().plaintext()).isEqualTo(Goal.Plaintext.KEEP);
    }

    @ParameterizedTest
    @MethodSource("playbooks")
    void isDocumentedAndRunByASystemTest(Path playbook) throws IOException {
        String name = playbook.getFileName().toString();
        assertThat(Files.readString(Path.of("docs/deployments.md"))).contains("playbooks/" + name);
        try (Stream<Path> tests = Files.list(Path.of("src/test/java/io/etcdtls/system"))) {
            assertThat(tests).anySatisfy(test -> assertThat(test).content().contains('"' + name + '"'));
        }
    }
}
