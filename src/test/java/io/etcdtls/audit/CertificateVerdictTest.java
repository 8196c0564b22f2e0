package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.CertificateCase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CertificateVerdictTest {
    @ParameterizedTest
    @EnumSource(CertificateCase.class)
    void eachCaseGetsItsVerdict(CertificateCase sample, @TempDir Path root) {
        sample.build(root.resolve("pki"));
        List<String> errors = new HostCopy(root)
                        .debian(HostCopy.SECURE
                                .replace("192.0.2.1", "10.77.0.12")
                                .replaceAll("/pki/a(-peer)?", "/pki/m2")
                                .replace("peer-ca", "ca"))
                        .audit()
                        .stream()
                        .filter(Finding::error)
                        .map(finding -> finding.id().id())
                        .distinct()
                        .toList();
        assertThat(errors).isEqualTo(sample.expected().equals("ok") ? List.of() : List.of(sample.expected()));
    }
}
