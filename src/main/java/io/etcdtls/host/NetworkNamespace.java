package io.etcdtls.host;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.util.List;

/**
 * The network of a process that has its own, entered with the host's programs, since an image may have none.
 *
 * @param startTicks tells the process from a later one with its pid, whose network may be another
 */
public record NetworkNamespace(Host host, int pid, long startTicks) implements Dialer {
    private static final String GONE = "etcdtls-process-gone";
    // The container's resolver files stand in for /etc, in mounts that only this command sees. They are made private
    // here, because an old unshare does not. nscd would answer with the host's names.
    private static final String WITH_ITS_NAMES = "mount -n --make-rprivate / || exit; "
            + "hosts=$(cat \"$0/etc/hosts\" 2>/dev/null); resolver=$(cat \"$0/etc/resolv.conf\" 2>/dev/null); "
            + "[ ! -d /var/run/nscd ] || mount -n -t tmpfs none /var/run/nscd || exit; "
            + "mount -n -t tmpfs none /etc || exit; printf \"%s\\n\" \"$hosts\" >/etc/hosts; "
            + "printf \"%s\\n\" \"$resolver\" >/etc/resolv.conf; echo \"hosts: files dns\" >/etc/nsswitch.conf; exec \"$@\"";

    /** The words that run a command inside, where names mean what they mean to the process. */
    public List<String> enter() {
        return List.of("nsenter", network(), "unshare", "-m", "sh", "-c", WITH_ITS_NAMES, "/proc/" + pid + "/root");
    }

    private String network() {
        return "--net=/proc/" + pid + "/ns/net";
    }

    @Override
    public Tunnel dial(Url url) throws IOException {
        Script relay = Script.of(
                "PATH=$PATH:/usr/bin:/bin; LC_ALL=C; export LC_ALL; read -r stat </proc/{}/stat; case $stat in *{}*) ;; *) echo {} >&2; exit 1 ;; esac; exec {} {}",
                pid,
                " " + startTicks + " ",
                GONE,
                Addresses.literal(url.host()).isPresent() ? List.of("nsenter", network()) : enter(),
                Tunnels.relayCommand(url.host().replace("%25", "%"), url.port()));
        try {
            return host.converse(relay);
        } catch (Tunnel.Unavailable e) {
            if (Failure.reason(e).contains(GONE)) {
                // Its listeners went with it, which is what a closed port says on a host.
                throw new IOException("connection refused, as the container's process has ended");
            }
            throw new Tunnel.Unavailable("the container's network could not be entered with nsenter, unshare and bash: "
                    + Failure.reason(e));
        }
    }
}
