package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.FolderIssuer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a plan wants its members to be reached, beyond what their URLs say today.
 *
 * @param names more names for every server certificate
 * @param addresses by member, the IP address that its URLs are to have
 */
public record Addressing(List<String> names, Map<String, String> addresses) {
    public static final Addressing NONE = new Addressing(List.of(), Map.of());

    /** For a command that moves no member. */
    public Addressing namesOnly() {
        return new Addressing(names, Map.of());
    }

    public Optional<String> address(Node node) {
        return Optional.ofNullable(addresses.get(node.name()));
    }

    /** What the plan wants in the certificate of this port. */
    public List<String> hosts(Node node, Side side) {
        return Stream.concat(side == Side.CLIENT ? names.stream() : Stream.empty(), address(node).stream())
                .toList();
    }

    /** The names for a member's certificates: those that the survey shows, and the planned ones, which no CA may leave out. */
    public FolderIssuer.Names names(Survey survey, Node node) {
        FolderIssuer.Names seen = survey.names(node);
        return new FolderIssuer.Names(
                seen.member(),
                Stream.concat(seen.server().stream(), hosts(node, Side.CLIENT).stream())
                        .distinct()
                        .toList(),
                Stream.concat(seen.peer().stream(), hosts(node, Side.PEER).stream())
                        .distinct()
                        .toList(),
                seen.optional().stream().filter(name -> !names.contains(name)).toList());
    }
}
