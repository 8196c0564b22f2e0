package io.etcdtls.clients;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the members offer a client that wants TLS.
 *
 * @param mutual whether they demand a certificate, or will once they serve TLS
 * @param onlyV2 whether some member is too old for the v3 API
 */
public record TlsEndpoints(
        List<Settings> members, List<Certificate> leaves, boolean mutual, boolean rbac, boolean onlyV2) {

    /** Each member's advertised host, on the port that serves TLS. */
    public static List<String> urls(List<Settings> members) {
        List<String> urls = new ArrayList<>();
        for (Settings member : members) {
            List<Url> secure =
                    member.listeners(Side.CLIENT).stream().filter(Url::secure).toList();
            member.urls(Side.CLIENT.advertise()).stream()
                    .filter(url -> url.network() && !secure.isEmpty())
                    .findFirst()
                    .map(url -> secure.stream().anyMatch(listener -> listener.port() == url.port())
                            ? url.https()
                            : url.https().withPort(secure.get(0).port()))
                    .ifPresent(url -> urls.add(url.toString()));
        }
        return urls.stream().distinct().toList();
    }

    String all() {
        return String.join(",", urls(members));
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
