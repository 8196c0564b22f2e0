package io.etcdtls.lifecycle;

import java.util.Set;

/**
 * The checks that the operator has lowered.
 *
 * @param lowered finding ids whose errors count as warnings
 */
public record Waivers(Set<String> lowered, boolean allowDowntime) {
    public static final Waivers NONE = new Waivers(Set.of(), false);
}
