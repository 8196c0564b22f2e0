package io.etcdtls.deployment;

/** We cannot prove that an edit would reach etcd, or cannot restart it. */
public final class NotInControl extends Exception {
    private static final long serialVersionUID = 1L;

    public NotInControl(String reason) {
        super(reason);
    }
}
