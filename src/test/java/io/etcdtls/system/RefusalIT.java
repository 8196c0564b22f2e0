package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Site;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run that cannot start says why, once, and changes nothing. */
class RefusalIT {
    @TempDir
    static Path folder;

    private static Site site;
    private static Lab lab;

    @BeforeAll
    static void start() {
        lab = Lab.builder().start();
        site = new Site(lab, folder);
        site.planWithSuppliedCertificates();
    }

    @AfterAll
    static void stop() {
        if (site != null) {
            site.close();
        }
    }

    @AfterEach
    void nothingChanged() {
        site.assertAsAtFirst();
        assertThat(site.journal()).doesNotExist();
        assertThat(lab.root(1).resolve("var/lib/etcdtls")).doesNotExist();
    }

    @Test
    void anUnreachableHost() {
        lab.must(3, "systemctl stop ssh");
        Result result = site.run("migrate");
        lab.must(3, "systemctl start ssh");

        assertThat(onlyError(result, 3)).containsPattern("m3|10.77.0.13").containsIgnoringCase("refused");
    }

    @Test
    void anUnknownHostKey() throws IOException {
        Path knownHosts = lab.sshFolder().resolve("known_hosts");
        List<String> known = Files.readAllLines(knownHosts);
        Files.write(
                knownHosts,
                known.stream().filter(line -> !line.startsWith("m2,")).toList());
        Result result = site.run("migrate");
        Files.write(knownHosts, known);

        assertThat(onlyError(result, 3)).containsPattern("m2|10.77.0.12").contains("host key", "SHA256:");
    }

    @Test
    void missingSudo() {
        lab.must(2, "mv /etc/sudoers.d/ops /root/ops");
        Result result = site.run("migrate");
        lab.must(2, "mv /root/ops /etc/sudoers.d/ops");

        assertThat(onlyError(result, 3)).containsPattern("m2|10.77.0.12").contains("sudo");
    }

    @Test
    void anUnhealthyCluster() {
        lab.must(3, "systemctl stop etcd");
        Result result = site.run("migrate");
        lab.must(3, "systemctl start etcd");

        assertThat(onlyError(result, 3)).contains("error quorum", "m3");
    }

    @Test
    void aPlanForAnotherCluster() throws IOException {
        Result result = migrateWith("cluster-id: .*", "cluster-id: \"1234567890abcdef\"");

        assertThat(onlyError(result, 3)).contains("This plan is for cluster 1234567890abcdef");
    }

    @Test
    void anInvalidPlan() throws IOException {
        Result result = migrateWith("plaintext:", "plaintxet:");

        assertThat(onlyError(result, 2)).containsPattern("other.yaml:\\d+").contains("plaintxet", "plaintext");
    }

    private static Result migrateWith(String regex, String replacement) throws IOException {
        Path other = Files.writeString(
                folder.resolve("other.yaml"), Files.readString(site.planFile()).replaceAll(regex, replacement));
        return Tool.run("migrate", "-f", other.toString(), "--yes");
    }

    private static String onlyError(Result result, int exit) {
        result.expect(exit);
        assertThat(result.err().lines().filter(line -> line.startsWith("error")))
                .as(result.toString())
                .hasSize(1);
        assertThat(result.words()).contains("Nothing was changed").doesNotContain("Exception");
        return result.words();
    }
}
