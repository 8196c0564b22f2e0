/** Members that are services of a Docker Compose project. */
@NullMarked
package io.etcdtls.deployment.compose;

import org.jspecify.annotations.NullMarked;
