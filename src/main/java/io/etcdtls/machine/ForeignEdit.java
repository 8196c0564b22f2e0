package io.etcdtls.machine;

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
}
