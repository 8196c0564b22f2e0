package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** What src/test/lab/prepare has installed. */
final class Cache {
    private static final Path FOLDER =
            Path.of(System.getenv().getOrDefault("ETCDTLS_LAB_CACHE", "/var/cache/etcdtls-lab"));

    static final Path ROOTFS = FOLDER.resolve("rootfs");
    static final String PACKAGED_ETCD = "3.5";

    private Cache() {}

    static Path etcd(String version) {
        return version.equals(PACKAGED_ETCD)
                ? ROOTFS.resolve("usr/bin/etcd")
                : FOLDER.resolve("etcd-" + version + "/etcd");
    }

    /** Skips the test if a version is missing, except in CI, where a skip would go unseen. */
    static void require(String version) {
        if (Files.isExecutable(etcd(version))) {
            return;
        }
        String message = "etcd " + version + " is not in " + FOLDER + "; ./run-tests fetches it or says why not";
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(message);
        }
        Assumptions.abort(message);
    }
}
