/** etcd as a static pod: its manifest. */
@NullMarked
package io.etcdtls.deployment.pod;

import org.jspecify.annotations.NullMarked;
