package io.etcdtls.lab;

import java.time.Duration;

/** Things that go wrong on a lab's hosts. */
public final class Faults {
    private static final String STALLING_WRITE = """
            #!/bin/sh
            if [ -e /run/stall ] && grep -qs -e 'LISTEN_PEER_URLS=.*https' -- "$@"; then
              : >/run/stalled
              while [ -e /run/stall ]; do sleep 0.05; done
              exit 1
            fi
            exec "/usr/bin/${0##*/}" "$@"
            """;

    private final Lab lab;

    public Faults(Lab lab) {
        this.lab = lab;
    }

    /** From now on the member does not start once its peer listener is https. */
    public void refuseToStartWithPeerTls(int n) {
        Io.write(lab.root(n).resolve("usr/local/bin/site-policy"), """
                case $ETCD_LISTEN_PEER_URLS in
                  https*) echo "error: site policy forbids this listener" >&2; exit 1 ;;
                esac
                """);
        Io.write(
                lab.root(n).resolve("etc/systemd/system/" + lab.unit(n) + ".d/policy.conf"),
                "[Service]\nExecStartPre=/bin/sh /usr/local/bin/site-policy\n");
        lab.must(n, "systemctl daemon-reload");
    }

    /** The next attempt to write an https peer listener hangs, on whichever host, before any file is replaced. */
    public void stallPeerSwitch() {
        for (int n = 1; n <= lab.members(); n++) {
            Io.write(lab.root(n).resolve("usr/local/bin/chmod"), STALLING_WRITE);
            lab.must(n, "cd /usr/local/bin && /usr/bin/chmod 755 chmod && ln -f chmod install && : >/run/stall");
        }
    }

    public void awaitStall(int n) {
        if (!Poll.until(
                Duration.ofSeconds(60), () -> lab.on(n, "test -e /run/stalled").exit() == 0)) {
            throw new AssertionError("Nothing stalled on m" + n);
        }
    }

    /** The attempt that hangs fails, and later ones work. */
    public void abortStall() {
        for (int n = 1; n <= lab.members(); n++) {
            lab.must(n, "rm -f /run/stall /run/stalled");
        }
    }

    /** Refuses new connections to one member's peer port from another. Open ones live on, as behind a firewall. */
    public void blockPeerPort(int from, int to) {
        reject(to, "ip saddr " + lab.address(from) + " tcp dport 2380 tcp flags syn");
    }

    /** Ends the host's SSH sessions and refuses new ones. */
    public void cutSsh(int n) {
        reject(n, "tcp dport 22 tcp flags syn");
        lab.must(n, """
                for process in /proc/[0-9]*; do
                  if [ "$(cat $process/comm 2>/dev/null)" = sshd-session ]; then kill -9 ${process#/proc/} || :; fi
                done
                """);
    }

    public void mendNetwork(int n) {
        Command.must("ip", "netns", "exec", "m" + n, "nft", "delete table ip faults");
    }

    /** Puts a folder on a small disk of its own, with the same content. */
    public void mountSmallDisk(int n, String folder) {
        lab.must(n, """
                set -e; folder=%s; copy=$(mktemp -d); mkdir -p $folder; cp -a $folder/. $copy
                mount -t tmpfs -o size=64m tmpfs $folder; cp -a $copy/. $folder
                """.formatted(folder));
    }

    /** Leaves no room on a disk that {@link #mountSmallDisk} made. */
    public void fillDisk(int n, String folder) {
        lab.must(n, "mountpoint -q " + folder + " && ! cat /dev/zero >" + folder + "/filler");
    }

    public void freeDisk(int n, String folder) {
        lab.must(n, "rm " + folder + "/filler");
    }

    private static void reject(int n, String match) {
        Command.must(
                "ip",
                "netns",
                "exec",
                "m" + n,
                "nft",
                "add table ip faults; add chain ip faults input { type filter hook input priority 0; }; "
                        + "add rule ip faults input " + match + " reject with tcp reset");
    }
}
