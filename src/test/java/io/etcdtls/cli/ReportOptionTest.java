package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ReportOptionTest {
    @Test
    void everyCommandThatAsksForConsentTakesAReport() {
        assertThat(Main.commandLine(name -> true).getSubcommands().values().stream()
                        .map(CommandLine::getCommandSpec)
                        .filter(command -> command.findOption("--report") != null)
                        .map(command -> command.name()))
                .contains("audit", "migrate", "rotate", "rescue", "resume", "rollback");
    }

    @Test
    void everyCommandThatChangesAClusterTakesADryRunAndEmitsEvents() {
        Map<String, CommandLine> commands = Main.commandLine(name -> true).getSubcommands();
        for (String name :
                List.of("migrate", "resume", "rollback", "rescue", "rotate", "revert", "enroll", "handover")) {
            CommandLine command = requireNonNull(commands.get(name));
            assertThat(command.getCommandSpec().findOption("--dry-run"))
                    .as(name)
                    .isNotNull();
            assertThat(command.<BaseCommand>getCommand().emitsEvents()).as(name).isTrue();
        }
        assertThat(requireNonNull(commands.get("audit"))
                        .<BaseCommand>getCommand()
                        .emitsEvents())
                .isFalse();
    }

    @Test
    void aReportNeverTakesThePlansPlace(@TempDir Path folder) throws IOException {
        Path plan = Files.writeString(folder.resolve("plan.yaml"), "version: 1");
        Path link = Files.createSymbolicLink(folder.resolve("page.html"), plan);
        CommandLine.ParseResult parsed =
                Main.commandLine(name -> true).parseArgs("resume", "-f", plan.toString(), "--report", link.toString());

        assertThatThrownBy(() -> ReportRequest.of(parsed.subcommand().commandSpec(), link))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("would overwrite");
    }

    @Test
    void suggestedCommandsReachTheHostsAsThisOneDid() {
        CommandLine.ParseResult parsed = Main.commandLine(name -> true)
                .parseArgs("resume", "-f", "plan.yaml", "--ssh-config", "my ssh", "--allow-downtime", "--v2");

        assertThat(ReportRequest.connection(parsed.subcommand())).containsExactly("--ssh-config", "my ssh", "--v2");
    }
}
