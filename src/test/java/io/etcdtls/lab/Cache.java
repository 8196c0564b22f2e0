package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** What src/test/lab/prepare has installed. */
final class Cache {
    private static final Path FOLDER =
            Path.of(System.getenv().getOrDefault("ETCDTLS_LAB_CACHE", "/var/cache/etcdtls-lab"));

    static final Path ROOTFS = FOLDER.resolve("rootfs");
    static final Path ENGINES = FOLDER.resolve("engines");
    static final Path API_SERVER = ENGINES.resolve("usr/bin/kube-apiserver");
    static final String PACKAGED_ETCD = "3.5";
    static final String KUBERNETES = "v1.34.3";

    private Cache() {}

    static Path etcd(String version) {
        return version.equals(PACKAGED_ETCD)
                ? ROOTFS.resolve("usr/bin/etcd")
                : FOLDER.resolve("etcd-" + version + "/etcd");
    }

    static void require(String version) {
        require(etcd(version), "etcd " + version);
    }

    static Path vault() {
        Path program = FOLDER.resolve("vault/vault");
        require(program, "Vault");
        return program;
    }

    static void requireKubernetes() {
        require(API_SERVER, "Kubernetes");
    }

    /** Skips the test if a program is missing, except in CI, where a skip would go unseen. */
    private static void require(Path program, String name) {
        if (Files.isExecutable(program)) {
            return;
        }
        String message = name + " is not in " + FOLDER + "; ./run-tests fetches it or says why not";
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(message);
        }
        Assumptions.abort(message);
    }
}
