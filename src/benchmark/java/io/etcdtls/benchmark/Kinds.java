package io.etcdtls.benchmark;

import io.etcdtls.lab.Kubeadm;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The same job on each way to start etcd, under write load. */
final class Kinds {
    private Kinds() {}

    static void compare(int runs) throws IOException {
        Table table = new Table("3 members as");
        for (int run = 0; run < runs; run++) {
            for (Layout layout :
                    List.of(Layout.DEBIAN, Layout.DOCKER, Layout.COMPOSE, Layout.QUADLET, Layout.STATIC_POD)) {
                table.add(layout.name().toLowerCase(Locale.ROOT), migrate(layout));
            }
            replaceKubeadmsCa(table);
        }
        table.print();
    }

    private static Map<String, Double> migrate(Layout layout) throws IOException {
        try (Workplace work = new Workplace();
                Lab lab = Lab.builder().layout(layout).start()) {
            Path pki = OpensslPki.sound(work.path("pki"), 3).folder();
            Path plan = work.path("plan.yaml");
            Tool.run("plan", "--host=m1", "--certs=" + pki, "--plaintext=close", "--canary=0s", "--out=" + plan)
                    .expect(0);
            Map<String, Double> figures = watched(lab.useTls(pki), work, pki, "migrate", "-f", plan, "--yes");
            lab.assertMutualTls(pki);
            return figures;
        }
    }

    private static void replaceKubeadmsCa(Table table) throws IOException {
        try (Workplace work = new Workplace();
                Lab lab = Lab.builder().layout(Layout.KUBEADM).start()) {
            Path plan = work.path("plan.yaml");
            Path next = work.path("next");
            Path old = Kubeadm.copyClient(lab, 1, work.path("old"));
            Tool.run("plan", "--host=m1", "--canary=0s", "--out=" + plan).expect(0);
            Tool.run("certs", "issue", "-f", plan.toString(), "--out=" + next).expect(0);
            table.add("kubeadm, new CA", watched(lab, work, old, "rotate", "-f", plan, "--certs", next, "--yes"));
            table.add(
                    "kubeadm, drop the old", watched(lab, work, next, "rotate", "-f", plan, "--drop-old-ca", "--yes"));
        }
    }

    private static Map<String, Double> watched(Lab lab, Workplace work, Path pki, Object... command)
            throws IOException {
        try (Witness witness = Witness.switching(lab, pki)) {
            Map<String, Double> figures = work.measure(Workplace.etcdtls(command), Set.of(0));
            Witness.Report report = witness.finish();
            figures.keySet().retainAll(Set.of("seconds"));
            figures.put("member away, seconds", report.awayMillis() / 1000.0);
            figures.put("stall ms", (double) report.stallMillis());
            figures.put("lost", (double) report.lost());
            return figures;
        }
    }
}
