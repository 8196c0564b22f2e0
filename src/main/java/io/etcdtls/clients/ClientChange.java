package io.etcdtls.clients;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What moves one client on one host to TLS. The names are released, as the JSON of "clients".
 *
 * @param member empty in the recipe for a client that was not seen
 * @param file null if the file with its settings was not found
 * @param issue with copy and user, what delivery does, for a script that does it itself. Null if no pair is missing.
 * @param restart null unless a service runs just this client
 * @param application its entry for the plan, which its other hosts share. Null if it needs no files.
 * @param deliver the command that puts that entry's files on the hosts
 * @param order how to take its hosts, once the files are there
 */
public record ClientChange(
        String member,
        String program,
        @Nullable String file,
        @Nullable String issue,
        List<Copy> copy,
        String user,
        List<Edit> edits,
        @Nullable String restart,
        List<String> notes,
        @Nullable String application,
        String deliver,
        List<String> order) {

    /** From the operator's machine to the host. */
    public record Copy(String from, String to) {}

    /** With no old value, the setting is to be added. */
    public record Edit(String key, @Nullable String from, String to) {}
}
