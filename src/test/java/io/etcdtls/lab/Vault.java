package io.etcdtls.lab;

import java.nio.file.Path;
import java.util.Map;

/** A real Vault in development mode, on the loopback of the test's own network namespace. */
public final class Vault implements AutoCloseable {
    private static final String ADDRESS = "127.0.0.1:8200";
    private static final String TOKEN = "lab-token";

    private final Path program = Cache.vault();
    private final Running server;

    public Vault() {
        if (System.getenv("ETCDTLS_LAB_STATE") == null) {
            throw new IllegalStateException(
                    "Vault needs the namespaces of src/test/lab/bin/java: use ./run-tests --it");
        }
        server = Tool.start(
                program,
                Map.of(),
                "server",
                "-dev",
                "-dev-no-store-token",
                "-dev-root-token-id=" + TOKEN,
                "-dev-listen-address=" + ADDRESS);
    }

    /** Waits for the server, once, and returns what its client needs. */
    public Map<String, String> awaitEnvironment() {
        server.awaitLine("Root Token");
        return Map.of(
                "VAULT_ADDR",
                "http://" + ADDRESS,
                "VAULT_TOKEN",
                TOKEN,
                "PATH",
                program.getParent() + ":" + System.getenv("PATH"));
    }

    @Override
    public void close() {
        server.close();
    }
}
