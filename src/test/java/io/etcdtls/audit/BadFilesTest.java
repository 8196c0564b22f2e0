package io.etcdtls.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a copy holds, the audit gives findings, and reads nothing outside it. */
class BadFilesTest {
    private static final String CONFIG = "/etc/etcd.yaml";
    private static final String POD = "/etc/kubernetes/manifests/etcd.yaml";
    private static final String WRAPPER = "/usr/bin/start-etcd";

    @TempDir
    Path folder;

    private HostCopy host() {
        return new HostCopy(folder.resolve("copy"));
    }

    private HostCopy using(String path) {
        return switch (path) {
            case CONFIG -> host().debian("ETCD_CONFIG_FILE=" + CONFIG + "\n");
            case POD -> host();
            case WRAPPER -> host().service(HostCopy.UNIT, "ExecStart=" + WRAPPER);
            default ->
                path.startsWith("/pki") ? host().debian(HostCopy.SECURE).issued() : host().debian(HostCopy.PLAIN);
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {HostCopy.UNIT, "/etc/default/etcd", CONFIG, POD, "/pki/a.pem", "/pki/ca.pem"})
    void anOversizedFileIsAnErrorThatNamesTheLimit(String path) {
        assertThat(using(path).put(path, "#".repeat(LocalFiles.MAX_BYTES + 1)).audit())
                .anyMatch(finding -> finding.error() && finding.message().contains("1 MiB"));
    }

    @ParameterizedTest
    @ValueSource(strings = {HostCopy.UNIT, CONFIG, POD, WRAPPER, "/pki/a.pem", "/pki/a-key.pem", "/pki/ca.pem"})
    void aBinaryFileIsAnError(String path) {
        byte[] noise = new byte[4096];
        HostCopy host = using(path);
        for (int seed = 0; seed < 10; seed++) {
            new Random(seed).nextBytes(noise);
            assertThat(host.put(path, noise).audit()).as("seed %d", seed).anyMatch(Finding::error);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {CONFIG, POD})
    void deepNestingIsRefused(String path) {
        assertThat(using(path).put(path, "name: " + "[".repeat(100_000)).verdicts())
                .contains("error config-malformed");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "$(",
                "${A:-",
                "(",
                "{ ",
                "\"",
                "\\",
                "if true; then ",
                "exec ",
                "env ",
                "A=$A$A-;",
                ". " + WRAPPER + "\n",
                WRAPPER + "\n"
            })
    void aWrapperThatRepeatsItselfIsAnError(String piece) {
        assertThat(using(WRAPPER)
                        .put(WRAPPER, "#!/bin/sh\n" + piece.repeat(20_001))
                        .audit())
                .anyMatch(Finding::error);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DAEMON_ARGS=--listen-peer-urls=",
                "ETCD_LISTEN_PEER_URLS=",
                "ETCD_INITIAL_CLUSTER=",
                "ETCD_CIPHER_SUITES=",
                "ETCD_"
            })
    void aVeryLongLineIsRead(String start) {
        assertThat(host().debian(start + "a.b-".repeat(100_000) + "=x\n").audit())
                .isNotEmpty();
    }

    @Test
    void aliasesThatMultiplyAreNotExpanded() {
        String text = "a0: &a0 [x]\n"
                + IntStream.range(1, 50)
                        .mapToObj(i -> "a" + i + ": &a" + i + " [*a" + (i - 1) + ", *a" + (i - 1) + "]\n")
                        .collect(joining())
                + "listen-peer-urls: *a49\n";
        assertThat(using(CONFIG).put(CONFIG, text).audit()).isNotEmpty();
    }

    @Test
    void linksAndDotsStayInsideTheCopy() throws IOException {
        Path outside = Files.writeString(folder.resolve("outside"), "ETCD_NAME=outside\n");
        HostCopy host = host().service(
                        HostCopy.UNIT,
                        "EnvironmentFile=/relative",
                        "EnvironmentFile=-/absolute",
                        "EnvironmentFile=/../outside",
                        "ExecStart=/usr/bin/etcd");
        Files.createSymbolicLink(host.local("/relative"), Path.of("../outside"));
        Files.createSymbolicLink(host.local("/absolute"), outside);
        assertThat(host.settings().name()).isEqualTo("default");
        assertThat(host.places(FindingId.CONFIG_MALFORMED)).hasSize(2);

        assertThat(host.put("/outside", "ETCD_NAME=inside\n").settings().name()).isEqualTo("inside");
    }

    @Test
    void aLoopOfLinksIsAnError() throws IOException {
        HostCopy host = host().service(HostCopy.UNIT, "EnvironmentFile=/loop", "ExecStart=/usr/bin/etcd");
        Files.createSymbolicLink(host.local("/loop"), Path.of("/loop"));
        assertThat(host.places(FindingId.CONFIG_MALFORMED)).containsExactly(HostCopy.UNIT + ":2");
    }

    @Test
    void aFolderWithNoEtcdIsAnError() {
        assertThat(host().put("/etc/hostname", "a\n").verdicts()).containsExactly("error deployment-unsupported");
    }
}
