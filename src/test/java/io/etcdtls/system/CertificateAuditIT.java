package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.CertificateCase;
import io.etcdtls.lab.Findings;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The live audit's verdict on one certificate case of each label. CertificateVerdictTest holds the audit to every
 * case, and {@link CertificateVerdictIT} holds real etcd to the same labels.
 */
class CertificateAuditIT {
    private static Lab lab;
    private static List<String> original;

    @BeforeAll
    static void start() {
        lab = Lab.builder().start();
        original = lab.fingerprint();
    }

    @AfterAll
    static void stop() {
        if (lab != null) {
            try (Lab open = lab) {
                open.assertUnchanged(original);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "INTERMEDIATE_IN_LEAF_FILE",
                "SERVER_ONLY",
                "IP_AS_DNS",
                "EXPIRED",
                "SAME_NAME_CA",
                "SHA1",
                "KEY_MISMATCH"
            })
    void theAuditGivesTheLabelledError(CertificateCase example, @TempDir Path folder) {
        example.build(folder);

        Result audit = Tool.run("audit", "--host", "m1", "--certs", folder.toString(), "-o", "json");

        if (example.expected().equals("ok")) {
            audit.expect(0);
        } else {
            assertThat(Findings.errors(audit.expect(3)))
                    .contains(example.expected() + " m2")
                    .allMatch(error -> error.endsWith(" m2"));
        }
    }
}
