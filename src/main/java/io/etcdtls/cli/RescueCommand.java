package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.command.Rescue;
import io.etcdtls.host.UserFolder;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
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
                "It names the cause, shows its repair, and installs sound certificates and listeners that match the registered URLs. Expired certificates are renewed, with no restart where etcd still runs. Without quorum it copies each data folder aside first. It keeps the CA that the members trust, and never forces a new cluster.",
        footer = {
            "  etcdtls rescue --host m1 --host m2 --host m3 --certs pki",
            "  etcdtls rescue -f plan.yaml --dry-run"
        })
final class RescueCommand extends BaseCommand {

    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            description = "The cluster's plan, in place of --host.")
    @Nullable
    Path file;

    @Option(
            names = "--new-ca",
            description =
                    "Replace the CA that the members trust, with that of --certs or else a new one. Clients will need new pairs.")
    boolean newCa;

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            description = "Sound certificates from the members' CA. Default: the plan's folder, or ./pki.")
    @Nullable
    Path certs;

    @Option(
            names = "--work-folder",
            paramLabel = "DIR",
            description =
                    "Where the journal and any snapshot go. Default: a new folder under $XDG_STATE_HOME/etcdtls, or ~/.local/state/etcdtls.")
    @Nullable
    Path workFolder;

    @Mixin
    SignerOption signer;

    @Mixin
    PassphraseOption passphrase;

    @Mixin
    HostOptions hosts;

    @Mixin
    RunOptions options;

    @Override
    Exit run(Outputs outputs) {
        Consent consent = options.consent(outputs);
        if (file != null && (hosts.given() || workFolder != null)) {
            throw Failure.invalid(
                    "-f",
                    "The plan names the hosts, and its journal lies beside it.",
                    "Leave out either -f, or --host and --work-folder.");
        }
        Rescue rescue = file != null ? planned(passphrase.unlock(PlanReader.read(file))) : unplanned();
        Rescue.Ca ca =
                !newCa ? Rescue.Ca.KEPT : certs == null && signer.given().isEmpty() ? Rescue.Ca.NEW : Rescue.Ca.GIVEN;
        CertificateFolder folder = rescue.certificates().folder();
        if (ca == Rescue.Ca.NEW) {
            passphrase.requireForANewCa(folder);
        }
        return passphrase.encrypting(
                folder,
                options.dryRun,
                outputs,
                () -> perform(rescue.with(ca), options.connection, options.checks.waivers(), consent, outputs));
    }

    private Rescue planned(Plan plan) {
        if (certs != null) {
            return Rescue.of(plan, certificates(PlanFile.usualFolder(plan.file())));
        }
        Plan.Certificates own = plan.certificates()
                .signedBy(signer.given().or(plan.certificates().folder()::signer));
        return Rescue.of(plan.with(own), own);
    }

    private Rescue unplanned() {
        Path work = workFolder != null
                ? workFolder
                : UserFolder.STATE.in(System.getenv()).resolve("rescue-" + new LocalWorkspace().newRunId());
        return Rescue.of(hosts.locations(), certificates(Path.of("pki")), work, options.connection.given());
    }

    private Plan.Certificates certificates(Path usual) {
        return passphrase.unlock(signer.certificates(GoalOptions.existing(certs), usual));
    }
}
