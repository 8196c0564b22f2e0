/** etcd in a container or sandbox that a systemd unit starts: the run command and its environment file. */
@NullMarked
package io.etcdtls.deployment.container;

import org.jspecify.annotations.NullMarked;
