/** Podman quadlets: a .container file from which a generator makes the unit. */
@NullMarked
package io.etcdtls.deployment.quadlet;

import org.jspecify.annotations.NullMarked;
