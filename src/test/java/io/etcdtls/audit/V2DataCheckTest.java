package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class V2DataCheckTest {
    @Test
    void v2KeysAreAWarningForTheWholeCluster() {
        assertThat(judge(Optional.empty())).isEmpty();
        assertThat(judge(Optional.of("The v2 store holds keys.")))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(HostCopy.verdicts(List.of(finding))).containsExactly("warning snapshot-v2");
                    assertThat(finding.member()).isEmpty();
                    assertThat(finding.message()).startsWith("The v2 store holds keys. ");
                    assertThat(finding.remedy()).contains("etcdctl backup");
                });
    }

    private static List<Finding> judge(Optional<String> v2Data) {
        List<Finding> findings = new ArrayList<>();
        new V2DataCheck()
                .run(
                        Outlook.of(new Survey(
                                true,
                                List.of(),
                                Optional.empty(),
                                List.of(),
                                List.of(),
                                Patroni.NONE,
                                v2Data,
                                Optional.empty())),
                        new Report("", findings::add));
        return findings;
    }
}
