/** etcd's API over SSH tunnels, and the probes of its ports. */
@NullMarked
package io.etcdtls.etcd;

import org.jspecify.annotations.NullMarked;
