package io.etcdtls.etcd;

/** An etcd user, for a cluster with RBAC. */
public record Account(String user, String password) {
    @Override
    public String toString() {
        return user;
    }
}
