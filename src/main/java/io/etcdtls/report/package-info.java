/** Text, JSON and HTML views of values. */
@NullMarked
package io.etcdtls.report;

import org.jspecify.annotations.NullMarked;
