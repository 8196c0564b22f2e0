/** etcd under supervisord, an init script or a Kubernetes distribution. It is audited, and not changed. */
@NullMarked
package io.etcdtls.deployment.audited;

import org.jspecify.annotations.NullMarked;
