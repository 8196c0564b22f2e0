package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.etcd.Api;
import io.etcdtls.survey.TlsMembers;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EtcdUsersTest {
    private static Optional<String> advice(Api.Rights rights, String name) {
        return EtcdUsers.advice(TlsMembers.cluster("c1", Optional.of(rights), TlsMembers.plain(1)), name);
    }

    @Test
    void onlyAMissingUserUnderRbacGetsTheCommand() {
        Optional<List<String>> users = Optional.of(List.of("root", "app"));
        Api.Rights rbac = new Api.Rights(true, true, "", users);
        assertThat(advice(rbac, "my app").orElseThrow()).contains("etcdctl user add 'my app' --no-password");
        assertThat(advice(rbac, "app")).isEmpty();
        assertThat(advice(rbac, "")).isEmpty();
        assertThat(advice(new Api.Rights(false, true, "", users), "billing")).isEmpty();
    }

    @Test
    void usersThatCannotBeListedAreNotSaidToBeMissing() {
        assertThat(advice(new Api.Rights(true, false, "permission denied"), "app")
                        .orElseThrow())
                .contains("not checked")
                .doesNotContain("has no user");
    }
}
