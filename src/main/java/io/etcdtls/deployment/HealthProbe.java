package io.etcdtls.deployment;

import io.etcdtls.cluster.Url;

/** A health check that restarts etcd when it fails. The kubelet's own cannot show a certificate. */
public record HealthProbe(String name, Url url, Protocol protocol, boolean canShowCertificate, String where) {
    public enum Protocol {
        TCP,
        HTTP,
        GRPC
    }
}
