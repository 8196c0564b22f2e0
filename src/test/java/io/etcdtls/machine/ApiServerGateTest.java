package io.etcdtls.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.ApiServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ApiServerGateTest {
    private static final Url API = Url.parse("https://127.0.0.1:6443");
    private static final ApiServer STALE = server(true, "");

    @Test
    void aServerRestartsOnlyWhileAnotherIsReady() {
        assertThat(before(false, Map.of("m1", List.of(STALE), "m2", List.of(STALE)))
                        .kind())
                .isEqualTo(Verdict.Kind.PROCEED);

        for (List<ApiServer> others : List.of(List.<ApiServer>of(), List.of(server(false, "/readyz answers 500")))) {
            Verdict verdict = before(false, Map.of("m1", List.of(STALE), "m2", others));
            assertThat(verdict.kind()).isEqualTo(Verdict.Kind.WAIT);
            assertThat(verdict.cause()).isEqualTo(Verdict.Cause.OTHERS);
            assertThat(verdict.text()).contains("--allow-downtime");
        }
    }

    @Test
    void theOnlyServerNeedsConsentUnlessItIsLeftRunning() {
        assertThat(before(true, Map.of("m1", List.of(STALE))).kind()).isEqualTo(Verdict.Kind.PROCEED);
        assertThat(before(false, Map.of("m1", List.of(server(false, "")))).kind())
                .isEqualTo(Verdict.Kind.PROCEED);
    }

    private static ApiServer server(boolean stale, String unready) {
        return new ApiServer(7, API, true, "", PemFile.of("ca.crt", ""), true, stale, unready);
    }

    private static Verdict before(boolean allowDowntime, Map<String, List<ApiServer>> servers) {
        MemberState state = Inputs.plain("m1");
        Membership members = Inputs.membership(
                "c",
                List.of(
                        Inputs.member("m1", state.peerUrls(), false),
                        Inputs.member("m2", Inputs.plain("m2").peerUrls(), false)));
        Step step = new Step(
                "m1",
                "restart kube-apiserver",
                1,
                Step.Guard.FULL,
                false,
                false,
                Step.Canary.NONE,
                false,
                state,
                state,
                Map.of(),
                Optional.of(API));
        Run run = new Run("run", RunKind.ROTATE, members, List.of(step), allowDowntime, List.of());
        Health serving = new Health("", "id", "leader", 2, 0, 0, Optional.of(members));
        return new QuorumGate()
                .before(
                        run,
                        Progress.START,
                        0,
                        new Observation(
                                Map.of("m1", serving, "m2", serving),
                                Set.of(),
                                List.of(),
                                Map.of(),
                                Optional.of(List.of()),
                                Map.of(),
                                servers));
    }
}
