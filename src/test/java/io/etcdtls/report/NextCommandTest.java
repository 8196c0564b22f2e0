package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.command.Stage;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command that a view suggests works as it is printed. */
class NextCommandTest {
    @TempDir
    Path folder;

    @Test
    void aPlansPathStaysOneWord() throws IOException {
        Plan plan = plan("my plan.yaml", "");

        assertThat(PlanView.next(plan, false)).endsWith("migrate -f '" + plan.file() + "' --dry-run");
        assertThat(PlanView.next(plan, true)).endsWith("certs expiry -f '" + plan.file() + "'");
    }

    @Test
    void guidedModeIsToldThePlansUnitAndSshClient() throws IOException {
        List<String> lines = new ArrayList<>();

        JourneyView.next(
                new Screen(lines::add, false), plan("plan.yaml", "hosts: {transport: openssh}\n"), Stage.MOVE_CLIENTS);

        assertThat(String.join(" ", lines))
                .containsSubsequence("migrate --host m1 --unit east.service", "--transport openssh");
    }

    private Plan plan(String name, String more) throws IOException {
        return PlanReader.read(Files.writeString(
                folder.resolve(name),
                "version: 1\ncluster-id: a1\nmembers: [{name: m1, host: m1, unit: east.service}]\n" + more));
    }
}
