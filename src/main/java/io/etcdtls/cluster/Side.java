package io.etcdtls.cluster;

import java.util.Locale;

/** etcd's two ports. Each has its own listeners, key pair and trusted CA. */
public enum Side {
    PEER("peer-", "listen-peer-urls", "initial-advertise-peer-urls"),
    CLIENT("", "listen-client-urls", "advertise-client-urls");

    private final String prefix;
    private final String listen;
    private final String advertise;

    Side(String prefix, String listen, String advertise) {
        this.prefix = prefix;
        this.listen = listen;
        this.advertise = advertise;
    }

    public String listen() {
        return listen;
    }

    public String advertise() {
        return advertise;
    }

    /** The name that a client-side TLS setting has on this side. */
    public String setting(String clientName) {
        return prefix + clientName;
    }

    public String certFile() {
        return setting("cert-file");
    }

    public String keyFile() {
        return setting("key-file");
    }

    public String caFile() {
        return setting("trusted-ca-file");
    }

    public String certAuth() {
        return setting("client-cert-auth");
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
