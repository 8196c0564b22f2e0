package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A single node with no SSH at all. The product runs on it, as a user whose sudo wants a password. */
class LocalIT {
    private static final String AS_OPS = """
            cd /home/ops
            export JAVA_HOME=/opt/jdk XDG_CACHE_HOME=/dev/null HOME=/home/ops
            # Tests that run as a background job inherit SIGINT as ignored.
            etcdtls() { exec env --default-signal=INT setpriv --reuid ops --regid ops --init-groups /opt/etcdtls/bin/etcdtls "$@" </dev/null; }
            """;

    @Test
    void migratesThroughCtrlCAndRollsBack() {
        try (Lab lab = Lab.builder().members(1).start()) {
            install(lab);
            List<String> before = lab.fingerprint();

            run(
                            lab,
                            "plan --local --allow-downtime --plaintext close --canary 3s --sudo-password-file password --out plan.yaml")
                    .expect(0);
            assertThat(run(lab, "status -f plan.yaml").expect(2).words()).contains("Add --local");
            lab.must(1, "cd /home/ops; sed s,local://m1,local://m9, plan.yaml >moved.yaml");
            assertThat(run(lab, "status -f moved.yaml --local").expect(2).words())
                    .contains("with --local on m9, and this machine is m1");

            // A terminal sends Ctrl-C to the whole process group.
            Result stopped = lab.on(1, AS_OPS + """
                    set -m
                    etcdtls migrate -f plan.yaml --local --yes &
                    until [ -d /etc/etcdtls ] || ! kill -0 $!; do sleep 0.05; done
                    read -r _ shell parent _ <"$(find /var/lib/etcdtls -name holder)"
                    [ $parent = $! ] && echo "The lock names us."
                    [ "$(cut -d' ' -f6 /proc/$shell/stat)" != "$(cut -d' ' -f6 /proc/$!/stat)" ] && echo "The shell is apart."
                    kill -INT -- -$!
                    wait $!
                    """);
            // The step under way is the last one, so the run is complete at its next safe point.
            assertThat(stopped.expect(0).words())
                    .contains(
                            "The lock names us.",
                            "The shell is apart.",
                            "Stopping at the next safe point",
                            "gate passed");
            lab.assertMutualTls(lab.root(1).resolve("home/ops/pki"));
            assertThat(lab.must(1, "find /home/ops -name '*.db' -size +0")).isNotBlank();
            // As root, and with no plan.
            lab.must(
                    1,
                    "cd /home/ops; JAVA_HOME=/opt/jdk XDG_CACHE_HOME=/dev/null /opt/etcdtls/bin/etcdtls certs expiry --local");

            run(lab, "rollback -f plan.yaml --local --yes").expect(0);
            lab.assertUnchanged(before);
        }
    }

    private static Result run(Lab lab, String arguments) {
        return lab.on(1, AS_OPS + "etcdtls " + arguments);
    }

    /** The JDK is copied, since a distribution's has links into /etc. */
    private static void install(Lab lab) {
        Tool.run(Path.of("bash"), Map.of(), "-ec", """
                mkdir -p "$0"/opt/{jdk,etcdtls/{bin,lib}}
                cp etcdtls "$0/opt/etcdtls/bin"
                cp target/lib/*.jar "$0/opt/etcdtls/lib"
                cd "$1"
                find -L bin conf lib -type f ! -name src.zip -exec cp -L --parents -t "$0/opt/jdk" {} +
                chmod -R a+rX "$0/opt"
                """, lab.root(1).toString(), System.getProperty("java.home"))
                .expect(0);
        lab.must(1, """
                set -e
                systemctl stop ssh
                rm -rf /usr/bin/ssh /home/ops/.ssh
                echo "it's secret" >/home/ops/password
                echo "ops:it's secret" | chpasswd
                echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops
                """);
    }
}
