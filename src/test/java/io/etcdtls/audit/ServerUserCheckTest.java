package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ServerUserCheckTest {
    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    private final Pair ca = issuer.authority("etcd CA");

    private Pair named(String name) {
        return issuer.leaf(new Issuer.Subject("peer", name, List.of("192.0.2.1")), ca);
    }

    private Survey installed(String name, Optional<Api.Rights> rights) {
        return TlsMembers.cluster("c1", rights, TlsMembers.secure(1, named(name), ca.chain()));
    }

    private Outlook supplying(Survey survey, String name) {
        return new Outlook(
                survey,
                Optional.of(TlsMembers.asObserved(survey)
                        .replacing(survey, TlsMembers.offering(survey, named(name), ca.chain()))));
    }

    private static List<String> verdicts(Survey survey) {
        return verdicts(Outlook.of(survey));
    }

    private static List<String> verdicts(Outlook outlook) {
        return HostCopy.verdicts(Audit.of(outlook, Set.of())
                .only(finding -> finding.id() == FindingId.SERVER_CN)
                .findings());
    }

    @Test
    void aUsersNameIsAnErrorUntilARenewalTakesItAway() {
        Optional<Api.Rights> rbac = Optional.of(new Api.Rights(true, true, "", Optional.of(List.of("root", "app"))));
        assertThat(verdicts(installed("root", rbac))).containsExactly("error server-cn");
        assertThat(verdicts(supplying(installed("", rbac), "app"))).containsExactly("error server-cn");
        assertThat(verdicts(supplying(installed("root", rbac), ""))).isEmpty();
        assertThat(verdicts(installed("m1", rbac))).isEmpty();
        assertThat(verdicts(installed("root", Optional.of(new Api.Rights(false, true, "")))))
                .isEmpty();
    }

    @Test
    void usersThatCannotBeListedStopARun() {
        Survey refusing = installed("", Optional.of(new Api.Rights(true, false, "permission denied")));
        assertThat(verdicts(supplying(refusing, "m1"))).containsExactly("error server-cn");
        assertThat(verdicts(supplying(installed("", Optional.empty()), "root"))).containsExactly("error server-cn");
    }
}
