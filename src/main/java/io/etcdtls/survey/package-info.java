/** One immutable observation of every host and of the cluster. What could not be seen is a value too. */
@NullMarked
package io.etcdtls.survey;

import org.jspecify.annotations.NullMarked;
