package io.etcdtls.survey;

import io.etcdtls.cluster.Member;
import io.etcdtls.host.Connector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Where a member that nobody has named may be reached, the likeliest first. */
final class HostGuesses {
    private HostGuesses() {}

    /**
     * Its addresses and its name. A loopback address means the host that we know already.
     *
     * @param known a host that was reached, whose SSH user the others share
     * @param seen where the members found so far are
     */
    static List<String> of(Member member, String known, List<MemberLocation> seen, Connector connector) {
        String user = known.contains("@") ? known.substring(0, known.lastIndexOf('@') + 1) : "";
        List<String> hosts = new ArrayList<>(Stream.concat(
                        member.peerUrls().stream(), member.clientUrls().stream().filter(url -> !url.loopback()))
                .filter(url -> url.network() && !url.wildcard())
                .map(url -> url.loopback() ? known : user + url.host())
                .filter(MemberLocation::isHost)
                .toList());
        if (member.name().matches("\\w[\\w.-]*")) {
            boolean first = connector.configured(member.name())
                    || seen.stream().anyMatch(location -> location.host().equals(user + location.name()));
            hosts.add(first ? 0 : hosts.size(), user + member.name());
        }
        return hosts;
    }
}
