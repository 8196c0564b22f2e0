package io.etcdtls.lab;

import java.nio.file.Path;

/** Other makers' basic tools, from Debian's packages. A host that gets one finds it on its PATH before the usual one. */
public enum Userland {
    SUDO_RS("install -m 4755 \"$layer/usr/lib/cargo/bin/sudo\" usr/local/bin"),
    UUTILS("""
            install "$layer/usr/bin/coreutils" usr/local/bin
            for tool in "$layer"/usr/lib/cargo/bin/coreutils/*; do ln -s coreutils "usr/local/bin/${tool##*/}"; done
            """),
    /** It stands in for all of coreutils that it has. */
    BUSYBOX("""
            install "$layer/usr/bin/busybox" usr/local/bin
            for tool in $(chroot . /usr/local/bin/busybox --list); do
              [ ! -L "$layer/usr/lib/cargo/bin/coreutils/$tool" ] || ln -s busybox "usr/local/bin/$tool"
            done
            """);

    private final String script;

    Userland(String script) {
        this.script = script;
    }

    public void install(Path root) {
        Command.must("sh", "-ec", "layer=$0; cd \"$1\"\n" + script, Cache.USERLANDS.toString(), root.toString());
    }
}
