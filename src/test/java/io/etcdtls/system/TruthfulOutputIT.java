package io.etcdtls.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a command says it did is what it did: on members named outside ASCII, in the C locale. */
class TruthfulOutputIT {
    private static final List<String> NAMES = List.of("größe", "grüße", "節点");

    @TempDir
    Path work;

    @TempDir
    Path scripts;

    @Test
    void fromADryRunToARunWhoseOutputIsLost() throws IOException {
        try (Lab lab = Lab.builder().start()) {
            for (int n = 1; n <= 3; n++) {
                Files.writeString(
                        lab.root(n).resolve("etc/default/etcd"),
                        "\nETCD_NAME=" + NAMES.get(n - 1) + "\n",
                        StandardOpenOption.APPEND);
            }
            lab.restartEveryMember();
            List<String> before = lab.fingerprint();

            assertThat(shell("etcdtls migrate --host m1 --dry-run").expect(0).words())
                    .contains(NAMES)
                    .contains("Nothing was changed.");
            assertThat(work).isEmptyDirectory();
            assertThat(lab.root(1).resolve("var/lib/etcdtls")).doesNotExist();

            shell("etcdtls plan --host m1 --out plan.yaml && test -s pki/größe.pem -a -s pki/grüße.pem")
                    .expect(0);
            Result noSnapshot =
                    shell("echo 'snapshot-folder: snap' >>plan.yaml; touch snap; etcdtls migrate -f plan.yaml --yes");
            assertThat(noSnapshot.expect(3).words())
                    .contains("The cluster was not changed.", "under /var/lib/etcdtls", "plan.yaml.journal")
                    .doesNotContain("Nothing was changed");
            lab.assertUnchanged(before);

            // The names under which release 0.1.0 issued this member's files.
            shell("rm snap; for end in .pem -key.pem -peer.pem -peer-key.pem; do mv pki/節点$end pki/__$end; done")
                    .expect(0);
            assertThat(shell("etcdtls migrate -f plan.yaml --yes -o json >/dev/full")
                            .expect(6)
                            .words())
                    .contains("output was lost", "The cluster was changed");
            assertThat(shell("etcdtls migrate -f plan.yaml --yes && test ! -e pki/節点.pem")
                            .expect(0)
                            .words())
                    .contains("Nothing to do", "Peers: mutual TLS");
        }
    }

    /** From a file, since this JVM's own locale may be unable to pass the names as arguments. */
    private Result shell(String commands) throws IOException {
        Path script = Files.writeString(
                scripts.resolve("commands"),
                "launcher=$1; etcdtls() { \"$launcher\" \"$@\"; }; cd \"$2\" || exit 1\n" + commands,
                UTF_8);
        return Tool.run(
                Path.of("/bin/sh"),
                Map.of("LC_ALL", "C"),
                script.toString(),
                Tool.LAUNCHER.toString(),
                work.toString());
    }
}
