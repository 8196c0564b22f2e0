/** The operator's certificate folder: who owns it, what is issued into it, and how a CA changes. */
@NullMarked
package io.etcdtls.certificates;

import org.jspecify.annotations.NullMarked;
