package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.CertificateCase;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.PeerTrial;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real etcd accepts exactly the certificate cases that {@link CertificateAuditIT} expects the audit to accept. */
class CertificateVerdictIT {
    private static Lab lab;
    private static PeerTrial trial;

    @BeforeAll
    static void start() {
        lab = Lab.builder().members(2).start();
        trial = new PeerTrial(lab);
    }

    @AfterAll
    static void stop() {
        if (lab != null) {
            lab.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void etcdAgreesWithTheLabel(CertificateCase example, @TempDir Path folder) {
        example.build(folder);

        PeerTrial.Verdict verdict = trial.judge(folder);

        assertThat(verdict.accepted())
                .as(verdict.log())
                .isEqualTo(example.expected().equals("ok"));
    }
}
