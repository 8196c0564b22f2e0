/** etcd behind a restart command that the plan gives. */
@NullMarked
package io.etcdtls.deployment.command;

import org.jspecify.annotations.NullMarked;
