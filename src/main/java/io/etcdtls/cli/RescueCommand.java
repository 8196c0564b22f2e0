package io.etcdtls.cli;

import io.etcdtls.operation.Consent;
import io.etcdtls.operation.Exit;
import io.etcdtls.operation.LocalWorkspace;
import io.etcdtls.operation.Rescue;
import io.etcdtls.plan.Plan;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rescue",
        header = "Bring back a cluster that a change to TLS, or an expired certificate, has broken.",
        description =
                "It names the cause, shows its repair, and installs sound certificates and listeners that match the registered URLs. Without quorum it copies each data folder aside first. It never forces a new cluster.",
        footer = {"  etcdtls rescue --host m1 --host m2 --host m3 --certs pki", "  etcdtls rescue --host m1 --dry-run"})
final class RescueCommand extends BaseCommand {

    @Option(names = "--certs", paramLabel = "DIR", description = "Sound certificates. Default: issue them into ./pki.")
    @Nullable
    Path certs;

    @Option(names = "--dry-run", description = "Show the diagnosis and the repair, and change nothing.")
    boolean dryRun;

    @Option(
            names = "--work-folder",
            paramLabel = "DIR",
            description = "Where the journal and any snapshot go. Default: a new folder under ~/.local/state/etcdtls.")
    @Nullable
    Path workFolder;

    @Mixin
    SignerOption signer;

    @Mixin
    HostOptions hosts;

    @Mixin
    RunOptions confirmation;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    @Override
    boolean emitsEvents() {
        return true;
    }

    @Override
    Exit run(Outputs outputs) {
        Consent consent = confirmation.consent(outputs, dryRun);
        Plan.Certificates certificates = signer.certificates(GoalOptions.existing(certs), Path.of("pki"));
        Path work = workFolder != null
                ? workFolder
                : Path.of(
                        System.getProperty("user.home"),
                        ".local/state/etcdtls",
                        "rescue-" + new LocalWorkspace().newRunId());
        Rescue rescue = Rescue.of(hosts.locations(), certificates, work, connection.given());
        return perform(rescue, connection, checks.waivers(), consent, outputs);
    }
}
