package io.etcdtls.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A lab under write load, with the operator's folder: a plan, its journal and pki/. */
public final class Site implements AutoCloseable {
    private final Lab lab;
    private final Path folder;
    private final Path credentials;
    private final List<String> original;
    private Disruption atFirst;
    private final Witness witness;

    /** Takes the lab over. Its present state is what a rollback has to reach. */
    public Site(Lab lab, Path folder) {
        this.lab = lab;
        this.folder = folder;
        this.credentials = lab.kubeadmClient().orElse(pki());
        try {
            lab.useTls(credentials);
            this.original = lab.fingerprint();
            this.atFirst = Disruption.of(lab);
            this.witness = Witness.switching(lab, credentials);
        } catch (RuntimeException | AssertionError e) {
            lab.close();
            throw e;
        }
    }

    public Lab lab() {
        return lab;
    }

    public Path pki() {
        return folder.resolve("pki");
    }

    public Path planFile() {
        return folder.resolve("plan.yaml");
    }

    public Path journal() {
        return folder.resolve("plan.yaml.journal");
    }

    /** Plans to close plaintext, with certificates that OpenSSL made. */
    public void planWithSuppliedCertificates() {
        OpensslPki.sound(pki(), lab.members());
        plan("--certs", pki().toString(), "--plaintext", "close");
    }

    public void plan(String... options) {
        List<String> args = new ArrayList<>(List.of(
                "plan", "--host", "m1", "--canary", "0s", "--out", planFile().toString()));
        args.addAll(List.of(options));
        Tool.run(args.toArray(String[]::new)).expect(0);
    }

    /** Starts migrate, resume, rollback or status on the plan. */
    public Running start(String command) {
        return Tool.start(command, "-f", planFile().toString(), "--yes");
    }

    public Result run(String command) {
        return start(command).finish();
    }

    public List<Long> pids() {
        return IntStream.rangeClosed(1, lab.members()).mapToObj(lab::pid).toList();
    }

    /** Lets another story begin on a cluster that is as it was at first, which spares it a lab of its own. */
    public void startOver() {
        assertAsAtFirst();
        atFirst = Disruption.of(lab);
    }

    /** The restarts and terms since the lab was taken over, or since the last start over. */
    public Disruption disruption() {
        return Disruption.of(lab).since(atFirst);
    }

    public void assertMigrated() {
        lab.assertMutualTls(credentials);
    }

    public void assertAsAtFirst() {
        lab.awaitHealthy();
        lab.assertUnchanged(original);
    }

    /** Ends the write load. */
    public void assertNoWriteLost() {
        Witness.Report report = witness.finish();
        assertThat(report.acked()).as("acknowledged writes").isPositive();
        assertThat(report.lost()).as("lost writes").isZero();
    }

    @Override
    public void close() {
        try (lab) {
            witness.close();
        }
    }
}
