package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Which errors block which work. The danger of a change here is a way back that is blocked. */
class JudgeTest {
    private static final Set<String> M1 = Set.of("m1");
    private static final String CERTIFICATES =
            "cert-san cert-usage cert-chain cert-validity cert-algorithm cert-key cert-missing cert-revoked cert-allowed-name auto-tls gateway-cn server-cn trust-too-wide peer-source-address";
    private static final String OF_A_BROKEN_CLUSTER =
            "host-unreachable host-access deployment-unsupported version-unsupported cert-unreadable peer-link url-scheme url-invalid listen-loopback probe-address canary-log config-ignored config-pending member-unstarted member-learner quorum alarm join-self-only";
    private static final String OF_A_RESTART = "dependent-unit data-folder";

    private static Stream<Arguments> work() {
        return Stream.of(
                Arguments.of("a migration", new Judge(M1, Set.of(), Set.of(), true, Cure.NONE, Optional.empty()), ""),
                Arguments.of(
                        "a renewal or a handover",
                        new Judge(Set.of(), Set.of(), Set.of(), true, Cure.NONE, Optional.empty()),
                        OF_A_RESTART),
                Arguments.of(
                        "a revert",
                        new Judge(M1, Set.of(), Set.of(), false, Cure.NONE, Optional.empty()),
                        CERTIFICATES + " cert-unreadable"),
                Arguments.of(
                        "a rescue",
                        new Judge(M1, Set.of(), Set.of(), true, Cure.REPAIR, Optional.empty()),
                        OF_A_BROKEN_CLUSTER),
                Arguments.of(
                        "an enrolment",
                        new Judge(Set.of(), Set.of(), M1, true, Cure.NONE, Optional.empty()),
                        OF_A_RESTART
                                + " peer-link url-scheme member-unstarted member-learner member-foreign quorum alarm join-self-only"),
                Arguments.of(
                        "a resume or a rollback",
                        new Judge(M1, Set.of(), Set.of(), true, Cure.TAKING_UP, Optional.empty()),
                        OF_A_BROKEN_CLUSTER + " " + CERTIFICATES
                                + " cipher-suites proxy-environment config-removed config-unsafe member-duplicate member-foreign disk-space host-tools etcd-rights"));
    }

    /** So the error of a new check blocks everything until its id says otherwise. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("work")
    void onlyTheseAreExcused(String name, Judge judge, String excused) {
        Audit judged = judge.excusing(everyError("m1"));

        assertThat(judged.findings()).as("an excused error stays visible").hasSize(FindingId.values().length);
        assertThat(judged.only(finding -> !finding.error()).findings())
                .extracting(finding -> finding.id().id())
                .containsExactlyInAnyOrder(excused.isEmpty() ? new String[0] : excused.split(" "));
    }

    @Test
    void anUndoHeedsOnlyTheMembersThatItRestarts() {
        assertThat(new Judge(M1, Set.of(), Set.of(), true, Cure.TAKING_UP, Optional.empty())
                        .excusing(everyError("m2"))
                        .failed())
                .isFalse();
    }

    @Test
    void anEnrolmentGoesByTheMembersThatAFindingListsAndNotByItsText() {
        Judge judge = new Judge(Set.of(), Set.of(), Set.of("m4"), true, Cure.NONE, Optional.empty());
        Finding other =
                new Finding(FindingId.MEMBER_DUPLICATE, Finding.Severity.ERROR, "m40", "m40", "m40 has it twice.", "");

        assertThat(judge.excusing(new Audit(List.of(other))).failed()).isFalse();
        assertThat(judge.excusing(new Audit(List.of(other.alsoOf("m4")))).failed())
                .isTrue();
    }

    private static Audit everyError(String member) {
        return new Audit(Stream.of(FindingId.values())
                .map(id -> new Finding(id, Finding.Severity.ERROR, member, "", "", ""))
                .toList());
    }
}
