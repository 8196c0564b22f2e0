/** The checks. Each is a pure function of the survey, and all of them always run. */
@NullMarked
package io.etcdtls.audit;

import org.jspecify.annotations.NullMarked;
