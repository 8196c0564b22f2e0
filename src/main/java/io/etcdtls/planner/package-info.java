/** Turns what is observed and what is wanted into steps. It is pure. */
@NullMarked
package io.etcdtls.planner;

import org.jspecify.annotations.NullMarked;
