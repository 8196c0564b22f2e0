package io.etcdtls.deployment;

import io.etcdtls.cluster.Url;

/** A health check that restarts etcd when it fails. An HTTP probe cannot show a certificate. */
public record HealthProbe(String name, Url url, boolean canShowCertificate, String where) {}
