package io.etcdtls.operation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.deployment.StartedBy;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanMembersTest {
    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void onlyTheEntriesThatChangeAreTouched(String newline, @TempDir Path folder) throws IOException {
        String head = "version: 1\ncluster-id: a\nmembers:\n  # rack 1\n  - name: m1\n    host: h1\n    log-file: /l\n";
        String tail = "\n# agreed with the board\nplaintext: close\n";
        Path file = Files.writeString(
                folder.resolve("plan.yaml"), (head + "  - name: m2\n    host: h2\n" + tail).replace("\n", newline));
        StartedBy unit = StartedBy.service("etcd");

        PlanMembers.write(
                PlanReader.read(file),
                List.of(
                        MemberLocation.on("h1", unit).found("m1", unit),
                        MemberLocation.on("h9", unit).found("m2: #", unit)));

        assertThat(Files.readString(file))
                .isEqualTo((head + "  - {name: \"m2: #\", host: \"h9\", unit: \"etcd.service\"}\n" + tail)
                        .replace("\n", newline));
    }
}
