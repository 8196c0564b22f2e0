package io.etcdtls.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The harness's checks must also be able to fail where etcd runs in a container. */
class ContainerLabIT {
    @Test
    void restartsEditsAndFailingProbesAreSeenInEveryEngine(@TempDir Path folder) {
        Lab lab = Lab.builder()
                .members(4)
                .layout(Layout.STATIC_POD, Layout.DOCKER, Layout.COMPOSE, Layout.QUADLET)
                .start();
        try (Site site = new Site(lab, folder)) {
            List<Long> pids = site.pids();
            List<String> before = lab.fingerprint();

            lab.restartEveryMember();

            for (int n = 1; n <= lab.members(); n++) {
                assertThat(lab.pid(n)).isPositive().isNotEqualTo(pids.get(n - 1));
            }
            assertThat(site.disruption().starts()).containsExactly(1, 1, 1, 1);
            site.assertAsAtFirst();
            site.assertNoWriteLost();
            lab.assertProbesPass();

            lab.must(3, "echo '# edited' >>/srv/etcd/compose.yaml");
            assertThatThrownBy(() -> lab.assertUnchanged(before)).hasMessageContaining("+ m3 /srv/etcd/compose.yaml");

            lab.must(1, "kill -STOP " + lab.pid(1));
            assertThatThrownBy(() -> lab.assertProbesPass(Duration.ofSeconds(3)))
                    .hasMessageContaining("m1's etcd pod");
        }
    }

    @Test
    void theApiWitnessNoticesMissingWritesOnKubeadm(@TempDir Path folder) {
        try (Lab lab = Lab.builder().members(1).layout(Layout.KUBEADM).start();
                ApiWitness witness = new ApiWitness(ApiServer.inStaticPod(lab, 1))) {
            lab.assertMutualTls(Kubeadm.copyClient(lab, 1, folder));

            lab.etcdctl("del", "--prefix", "/registry/configmaps/default/").expect(0);

            ApiWitness.Report report = witness.finish();
            assertThat(report.lost()).isPositive().isLessThan(report.acked());
        }
    }
}
