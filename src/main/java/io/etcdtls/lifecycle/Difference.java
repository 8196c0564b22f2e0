package io.etcdtls.lifecycle;

import java.util.List;
import java.util.Optional;

/**
 * One way in which a cluster is not as its plan wants it.
 *
 * @param command what ends it, as it can be typed; empty where no command of ours does, and then the text says what to do
 */
public record Difference(String text, Optional<String> command) {
    /** The list is in the order in which its differences have to be ended. */
    public static Optional<String> next(List<Difference> differences) {
        return differences.stream()
                .flatMap(difference -> difference.command().stream())
                .findFirst();
    }
}
