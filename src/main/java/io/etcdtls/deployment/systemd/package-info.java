/** etcd as a systemd service, the snap included: unit files, and our drop-in. */
@NullMarked
package io.etcdtls.deployment.systemd;

import org.jspecify.annotations.NullMarked;
