package io.etcdtls.lab;

import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;

/** Asks real etcd whether it accepts m2's certificate, by starting m1 and m2 as a new cluster on TLS. */
public final class PeerTrial {
    /** The answer, with the log that both members wrote. */
    public record Verdict(boolean accepted, String log) {}

    // A member dials for the streams that it reads, and is dialled for those that it writes.
    private static final Pattern DIALLED = Pattern.compile("established TCP streaming.*stream-reader-type");
    private static final Pattern WAS_DIALLED = Pattern.compile("established TCP streaming.*stream-writer-type");
    private static final Pattern REFUSED =
            Pattern.compile("rejected connection.*(tls: |x509: )|\"level\":\"(fatal|panic)\".*(tls: |x509: )");

    private final Lab lab;

    /** The lab's own cluster is stopped for good. */
    public PeerTrial(Lab lab) {
        this.lab = lab;
        for (int n = 1; n <= 2; n++) {
            lab.must(n, "systemctl kill -s KILL " + lab.unit(n) + "; systemctl stop " + lab.unit(n));
        }
    }

    /** Accepted means that raft's streams came up in both directions. A refusal needs a TLS error as evidence. */
    public Verdict judge(Path certFolder) {
        try {
            start(1, certFolder);
            start(2, certFolder);
            if (!Poll.until(
                    Duration.ofSeconds(60),
                    () -> linked() || REFUSED.matcher(logs()).find())) {
                throw new AssertionError("etcd neither accepted nor refused the pair:\n" + logs());
            }
            return new Verdict(linked(), logs());
        } finally {
            for (int n = 1; n <= 2; n++) {
                lab.on(n, "systemctl stop trial; systemctl reset-failed; rm -rf /srv/trial");
            }
        }
    }

    private void start(int n, Path certFolder) {
        Command.must("cp", "-r", certFolder.toString(), lab.root(n) + "/srv/trial");
        lab.must(n, """
                cd /srv/trial; : >log; name=m%d; address=%s
                systemd-run --unit trial --same-dir -p KillSignal=KILL -p StandardOutput=append:$PWD/log \\
                  etcd --name $name --data-dir data --initial-cluster m1=https://%s:2380,m2=https://%s:2380 \\
                  --listen-peer-urls https://$address:2380 --initial-advertise-peer-urls https://$address:2380 \\
                  --peer-cert-file $name.pem --peer-key-file $name-key.pem \\
                  --peer-trusted-ca-file ca.pem --peer-client-cert-auth
                """.formatted(n, lab.address(n), lab.address(1), lab.address(2)));
    }

    private boolean linked() {
        String log = log(2);
        return DIALLED.matcher(log).find() && WAS_DIALLED.matcher(log).find();
    }

    private String logs() {
        return log(1) + log(2);
    }

    private String log(int n) {
        return Io.read(lab.root(n).resolve("srv/trial/log"));
    }
}
