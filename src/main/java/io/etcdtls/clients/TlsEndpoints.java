package io.etcdtls.clients;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Certificate;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the members offer a client that wants TLS. */
public record TlsEndpoints(List<Settings> members, List<Certificate> leaves, boolean mutual) {

    static TlsEndpoints of(List<LiveMember> members) {
        return new TlsEndpoints(
                members.stream().map(member -> member.runtime().settings()).toList(),
                members.stream()
                        .flatMap(member -> member.runtime().credentials(Side.CLIENT).chain().stream()
                                .limit(1))
                        .toList(),
                members.stream()
                        .anyMatch(member ->
                                member.runtime().credentials(Side.CLIENT).pair().isEmpty()
                                        || member.runtime()
                                                .settings()
                                                .demandsCertificate(
                                                        Side.CLIENT,
                                                        member.version().orElse(Node.ASSUMED))));
    }

    boolean served() {
        return members.stream()
                .allMatch(member -> member.listeners(Side.CLIENT).stream().anyMatch(Url::secure));
    }

    boolean advertisePlaintext() {
        return members.stream()
                .flatMap(member -> member.urls(Side.CLIENT.advertise()).stream())
                .anyMatch(Url::plain);
    }

    /** The same port, unless the members serve only plaintext there and TLS on another. */
    int port(int plain) {
        List<Url> listeners = members.stream()
                .flatMap(member -> member.listeners(Side.CLIENT).stream())
                .toList();
        List<Url> onIt = listeners.stream().filter(url -> url.port() == plain).toList();
        return onIt.isEmpty() || onIt.stream().anyMatch(Url::secure)
                ? plain
                : listeners.stream()
                        .filter(Url::secure)
                        .map(Url::port)
                        .findFirst()
                        .orElse(plain);
    }

    /** A setting's own endpoints, with the scheme and port for TLS. */
    String secured(String endpoints) {
        return Pattern.compile("(?<=:)\\d{1,5}(?=[,;/\\s]|$)")
                .matcher(endpoints.replace("http://", "https://"))
                .replaceAll(found -> String.valueOf(port(Integer.parseInt(found.group()))));
    }

    /** The hosts among these endpoints that no member's certificate names, such as a load balancer. */
    List<String> unnamed(String endpoints) {
        return Arrays.stream(endpoints.split("[,;]"))
                .map(endpoint -> endpoint.strip().replaceAll("^.*(://|@)|(:\\d+)?/?$|[\\[\\]]", ""))
                .filter(host -> host.matches("[\\w.:-]+")
                        && !leaves.isEmpty()
                        && leaves.stream().noneMatch(leaf -> leaf.isFor(host)))
                .distinct()
                .toList();
    }

    /** A DNS name in every member's certificate. Those still to be issued will have localhost. */
    Optional<String> sharedName() {
        return leaves.isEmpty()
                ? Optional.of("localhost")
                : leaves.get(0).dnsNames().stream()
                        .filter(name -> leaves.stream().allMatch(leaf -> leaf.isFor(name)))
                        .map(name -> name.replace("*", "etcd"))
                        .findFirst();
    }
}
