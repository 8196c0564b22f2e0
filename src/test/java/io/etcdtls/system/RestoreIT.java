package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the script of docs/restore.md, as the page shows it, on the snapshot that a migration took. */
class RestoreIT {
    private static final String RESTORE = "bash restore.sh snapshot-*.db";

    @Test
    void noFailureOrSecondTryCostsDataAndThereIsAWayBack(@TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("restore.sh"),
                Files.readString(Path.of("docs/restore.md")).replaceFirst("(?s).*?```bash\n(.*?)```.*", "$1"));
        try (Lab lab = Lab.builder().start()) {
            Desk desk = new Desk(lab, folder);
            lab.etcdctl("put", "key", "in the snapshot").expect(0);
            desk.plan("--canary", "0s");
            desk.run("migrate").expect(0);
            lab.etcdctl("put", "key", "newest").expect(0);

            List<String> untouched = hosts(lab);
            assertThat(desk.shell("head -c -4096 snapshot-*.db >short.db; bash restore.sh short.db")
                            .expect(1)
                            .err())
                    .contains("cut short");
            lab.must(3, "ln -s /bin/false /usr/local/bin/etcdutl");
            assertThat(desk.shell(RESTORE).expect(1).err()).contains("prepare failed on m3");
            lab.must(3, "rm /usr/local/bin/etcdutl");
            assertThat(hosts(lab)).isEqualTo(untouched);

            // The last host fails its swap, when the others have swapped already.
            lab.must(3, "ln -s /bin/false /usr/local/bin/mv");
            assertThat(desk.shell(RESTORE).expect(1).err()).contains("swap failed on m3");
            lab.must(3, "rm /usr/local/bin/mv");
            assertEveryMemberHas(desk, "newest");

            desk.shell(RESTORE).expect(0);
            assertEveryMemberHas(desk, "in the snapshot");
            lab.etcdctl("put", "key", "written after the restore").expect(0);

            List<String> restored = hosts(lab);
            assertThat(desk.shell(RESTORE).expect(1).err()).contains("Go back first");
            assertThat(hosts(lab)).isEqualTo(restored);

            desk.shell("bash restore.sh back").expect(0);
            assertEveryMemberHas(desk, "newest");
            lab.must(1, "grep -rq 'written after the restore' /var/lib/etcd/data/undone-*");
        }
    }

    /** Each member's process, and what lies in the folders that the script writes to. */
    private static List<String> hosts(Lab lab) {
        return IntStream.rangeClosed(1, lab.members())
                .mapToObj(n -> lab.pid(n) + lab.must(n, "ls -i /var/lib/etcd/data /home/ops"))
                .toList();
    }

    private static void assertEveryMemberHas(Desk desk, String value) {
        desk.lab().awaitHealthy();
        for (int n = 1; n <= desk.lab().members(); n++) {
            assertThat(desk.etcdctl(desk.url("http", n), "get", "key", "--print-value-only")
                            .expect(0)
                            .out())
                    .isEqualTo(value + "\n");
        }
    }
}
