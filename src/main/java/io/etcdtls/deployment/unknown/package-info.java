/** etcd started by something that was not recognised. */
@NullMarked
package io.etcdtls.deployment.unknown;

import org.jspecify.annotations.NullMarked;
