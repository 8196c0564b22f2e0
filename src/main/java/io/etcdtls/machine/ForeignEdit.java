package io.etcdtls.machine;

import io.etcdtls.planner.MemberState;

/**
 * A setting that a restart would put to use, although the run does not change it.
 *
 * @param where the file and line that it comes from
 */
public record ForeignEdit(String setting, String where) {
    /** Without the value, which may be a secret. */
    public String describe() {
        return setting + " (" + where + ")";
    }

    /** Whether it is of a setting that the run decides. It then stands in the run's way even after a restart. */
    public boolean overrides(MemberState state) {
        return state.settings().containsKey(setting);
    }
}
