package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.command.Renewal;
import io.etcdtls.command.Rotate;
import io.etcdtls.command.RotateWhenDue;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rotate",
        header = "Renew certificates, or move to a new CA, with no downtime.",
        description =
                "Under the same CA the leaves are swapped with no restart. With a new CA, from --new-ca or --certs, it trusts both, swaps the leaves and stops; --drop-old-ca finishes once clients have moved. Without --certs it renews from the CA in the plan's folder, or from kubeadm's on the hosts.",
        footer = {
            "  etcdtls rotate -f plan.yaml --yes",
            "  etcdtls rotate -f plan.yaml --if-expires-within 30d --yes",
            "  etcdtls rotate -f plan.yaml --new-ca --yes",
            "  etcdtls rotate -f plan.yaml --certs pki-new --dry-run",
            "  etcdtls rotate -f plan.yaml --certs pki-new --drop-old-ca --yes"
        })
final class RotateCommand extends BaseCommand {
    @Mixin
    PlanOption planFile;

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            description = "The new certificates. The plan names their folder afterwards.")
    @Nullable
    Path certs;

    @Mixin
    SignerOption signer;

    @Mixin
    PassphraseOption passphrase;

    @Option(
            names = "--if-expires-within",
            paramLabel = "TIME",
            description = "Do nothing unless a certificate in use ends within this time, such as 30d.")
    @Nullable
    Duration within;

    @Option(names = "--new-ca", description = "Make a new CA, and renew every pair under it.")
    boolean newCa;

    @Option(names = "--drop-old-ca", description = "Stop trusting every other CA.")
    boolean dropOldCa;

    @Mixin
    RunOptions options;

    @Override
    Exit run(Outputs outputs) {
        if (within != null && dropOldCa) {
            throw Failure.invalid(
                    "--if-expires-within", "--drop-old-ca renews nothing, so it is never due.", "Give one of them.");
        }
        if (newCa && dropOldCa) {
            throw Failure.invalid(
                    "--new-ca",
                    "Dropping the old CA in the same run would lock out every client.",
                    "Run with --new-ca, give the clients their new pairs, and then run with --drop-old-ca.");
        }
        if (newCa && within != null) {
            throw Failure.invalid(
                    "--new-ca",
                    "A timer would make a new CA whenever a leaf is due, and the clients would not follow.",
                    "Leave out --if-expires-within.");
        }
        Plan saved = planFile.read();
        Optional<SignCommand> signing = signer.given().or(saved.certificates().folder()::signer);
        if (newCa && signing.isPresent()) {
            throw Failure.invalid(
                    "--new-ca",
                    "A sign command has your own CA sign, and etcdtls cannot make a new one of those.",
                    "Put your CA's next certificate into a new folder as ca.pem, and run \"etcdtls rotate "
                            + saved.options() + " --certs DIR\".");
        }
        Plan plan = passphrase.unlock(saved.with(saved.certificates().signedBy(signing)));
        if (newCa && certs == null) {
            passphrase.requireForANewCa(plan.certificates().folder());
        }
        Consent consent = options.consent(outputs);
        Optional<Plan.Certificates> supplied = GoalOptions.existing(certs)
                .map(folder ->
                        new Plan.Certificates(passphrase.unlock(folder).signedBy(signing), signing.isPresent(), false));
        Rotate rotation = new Rotate(
                plan,
                supplied,
                dropOldCa,
                newCa ? Renewal.UNDER_A_NEW_CA : within == null ? Renewal.BY_HAND : Renewal.BY_TIMER);
        return passphrase.encrypting(
                supplied.orElse(plan.certificates()).folder(),
                options.dryRun,
                outputs,
                () -> perform(
                        within == null ? rotation : new RotateWhenDue(rotation, within),
                        options.connection,
                        options.checks.waivers(),
                        consent,
                        outputs));
    }
}
