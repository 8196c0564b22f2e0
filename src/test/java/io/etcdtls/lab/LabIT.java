package io.etcdtls.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The harness's checks must be able to fail, or the tests that rely on them prove nothing. */
class LabIT {
    private static Lab lab;

    @BeforeAll
    static void start() {
        lab = Lab.builder().start();
    }

    @AfterAll
    static void stop() {
        if (lab != null) {
            lab.close();
        }
    }

    @Test
    void theOperatorBecomesRootOverSsh() {
        assertThat(Command.must("ssh", "m2", "hostname; sudo id -un")).isEqualTo("m2\nroot\n");
    }

    @Test
    void theWitnessLosesNothingOnASoundCluster() {
        try (Witness witness = Witness.plain(lab)) {
            Witness.Report report = witness.finish();

            assertThat(report.acked()).isPositive();
            assertThat(report.lost()).isZero();
        }
    }

    @Test
    void theWitnessNoticesMissingWrites() {
        try (Witness witness = Witness.plain(lab)) {
            lab.etcdctl("del", "--prefix", "witness/").expect(0);

            assertThat(witness.finish().lost()).isPositive();
        }
    }

    @Test
    void theFingerprintChangesOnlyWhenAFileDoes() {
        List<String> before = lab.fingerprint();
        lab.assertUnchanged(before);

        lab.must(3, "echo '# edited' >>/etc/default/etcd");

        assertThatThrownBy(() -> lab.assertUnchanged(before)).hasMessageContaining("+ m3 /etc/default/etcd");
    }

    @Test
    void aPlainClusterIsNotOnMutualTls(@TempDir Path folder) {
        OpensslPki.sound(folder, 3);

        assertThatThrownBy(() -> lab.assertMutualTls(folder))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("m1:2379 still answers plaintext")
                .hasMessageContaining("m3:2380 does not speak TLS");
    }
}
