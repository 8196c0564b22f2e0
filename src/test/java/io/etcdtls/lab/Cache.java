package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** What src/test/lab/prepare has installed. */
final class Cache {
    private static final Path FOLDER =
            Path.of(System.getenv().getOrDefault("ETCDTLS_LAB_CACHE", "/var/cache/etcdtls-lab"));

    static final Path ROOTFS = FOLDER.resolve("rootfs");
    static final Path ENGINES = FOLDER.resolve("engines");
    static final Path USERLANDS = FOLDER.resolve("userlands");
    static final Path API_SERVER = ENGINES.resolve("usr/bin/kube-apiserver");

    static final String KUBERNETES = "v1.34.3";

    /** A binary of the caller's. It takes the place of the lab's own of that release. */
    private static final Optional<Path> GIVEN_ETCD = Optional.ofNullable(System.getenv("ETCDTLS_LAB_ETCD"))
            .filter(path -> !path.isEmpty())
            .map(path -> Path.of(path).toAbsolutePath());

    private static final String PACKAGED_ETCD = "3.5";

    /** The release of every lab that names none. */
    static final String DEFAULT_ETCD = GIVEN_ETCD.map(Cache::release).orElse(PACKAGED_ETCD);

    private Cache() {}

    private static String release(Path binary) {
        Matcher version = Pattern.compile("etcd Version: (\\d+\\.\\d+)")
                .matcher(
                        Files.isRegularFile(binary) && Files.isExecutable(binary)
                                ? Command.run(List.of(binary.toString(), "--version"))
                                        .out()
                                : "");
        if (!version.find()) {
            throw new AssertionError("ETCDTLS_LAB_ETCD names " + binary + ", which is no etcd that runs here");
        }
        return version.group(1);
    }

    static Path etcd(String version) {
        if (GIVEN_ETCD.isPresent() && version.equals(DEFAULT_ETCD)) {
            return GIVEN_ETCD.get();
        }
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

    static Path newestJava() {
        Path home = FOLDER.resolve("java/lib/jvm");
        require(home.resolve("bin/java"), "The newest Java");
        return home;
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
