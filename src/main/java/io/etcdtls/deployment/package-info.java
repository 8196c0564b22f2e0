/** How etcd starts on a host: its settings with their origin, and the edits that change them. */
@NullMarked
package io.etcdtls.deployment;

import org.jspecify.annotations.NullMarked;
