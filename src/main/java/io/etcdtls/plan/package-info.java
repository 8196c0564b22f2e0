/** The plan file, and the planners: pure functions from a survey to steps. */
@NullMarked
package io.etcdtls.plan;

import org.jspecify.annotations.NullMarked;
