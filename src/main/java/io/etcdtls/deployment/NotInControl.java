package io.etcdtls.deployment;

import java.util.Optional;

/** We cannot prove that an edit would reach etcd, or cannot restart it. */
public final class NotInControl extends Exception {
    private static final long serialVersionUID = 1L;

    private final String remedy;

    public NotInControl(String reason) {
        this(reason, "");
    }

    public NotInControl(String reason, String remedy) {
        super(reason);
        this.remedy = remedy;
    }

    /** The remedy, where there is an easier one than to change the member by hand. */
    public Optional<String> remedy() {
        return Optional.of(remedy).filter(text -> !text.isEmpty());
    }
}
