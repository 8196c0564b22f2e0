package io.etcdtls.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The outside check that a migration is complete. */
final class MutualTls {
    private final int members;
    private final Path certFolder;
    private final List<String> faults = new ArrayList<>();

    MutualTls(int members, Path certFolder) {
        this.members = members;
        this.certFolder = certFolder;
    }

    void verify() {
        for (int n = 1; n <= members; n++) {
            // Against a port without TLS, etcdctl would only wait for its deadline.
            if (checkPort(n, Http.CLIENT_PORT)) {
                checkClient(n);
            }
            checkPort(n, Http.PEER_PORT);
        }
        if (!faults.isEmpty()) {
            throw new AssertionError("The cluster is not on mutual TLS:\n" + String.join("\n", faults));
        }
    }

    private void checkClient(int n) {
        List<String> options = Etcdctl.secure(List.of(n), certFolder);
        Result put = Etcdctl.run(options, List.of("put", "lab/verify", "1"));
        if (put.exit() != 0) {
            faults.add("m" + n + " takes no write over TLS: " + put.err());
            return;
        }
        String listed = Etcdctl.run(options, List.of("member", "list")).out();
        if (listed.lines().count() != members || listed.contains("http://")) {
            faults.add("m" + n + " lists a plaintext URL or the wrong members:\n" + listed);
        }
    }

    /** Returns whether the port speaks TLS at all. */
    private boolean checkPort(int n, int port) {
        String where = "m" + n + ":" + port;
        if (Http.plain().get(n, port, "/version").isPresent()) {
            faults.add(where + " still answers plaintext");
        }
        Stranger stranger = new Stranger();
        if (Http.secure(stranger.context()).get(n, port, "/version").isPresent()) {
            faults.add(where + " lets in a client without a certificate");
        }
        if (!stranger.sawCertificate()) {
            faults.add(where + " does not speak TLS");
        }
        return stranger.sawCertificate();
    }
}
