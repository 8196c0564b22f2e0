package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.etcd.Api;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Patroni clusters that hold a leader lock in Patroni's default namespace.
 *
 * @param paused those in maintenance mode, with or without a lock
 * @param unreadable why the keys could not be read, which is no proof that there are none
 */
public record Patroni(List<String> scopes, List<String> paused, Optional<String> unreadable) {
    public Patroni(List<String> scopes, Optional<String> unreadable) {
        this(scopes, List.of(), unreadable);
    }

    public static final Patroni NONE = new Patroni(List.of(), Optional.empty());

    private static final String NAMESPACE = "/service";
    private static final Pattern PAUSED = Pattern.compile("\"pause\"\\s*:\\s*true");
    private static final Pattern MEMBER_KEY = Pattern.compile(NAMESPACE + "/(.+)/members/[^/]+");
    private static final Pattern MEMBER_VALUE = Pattern.compile("(?s)\\{.*\"(conn_url|api_url)\"\\s*:.*");

    /** A failure is returned and not thrown, since that would end the connection under the survey's other questions. */
    static Patroni find(Api api) {
        try {
            List<String> candidates = api.keysBelow(NAMESPACE).stream()
                    .map(MEMBER_KEY::matcher)
                    .filter(Matcher::matches)
                    .map(key -> key.group(1))
                    .distinct()
                    .toList();
            List<String> scopes = new ArrayList<>();
            List<String> paused = new ArrayList<>();
            for (String scope : candidates) {
                if (holdsLock(api, NAMESPACE + "/" + scope)) {
                    scopes.add(scope);
                }
                if (api.stored(NAMESPACE + "/" + scope + "/config")
                        .filter(config -> PAUSED.matcher(config.value()).find())
                        .isPresent()) {
                    paused.add(scope);
                }
            }
            return new Patroni(List.copyOf(scopes), List.copyOf(paused), Optional.empty());
        } catch (IOException e) {
            return new Patroni(List.of(), Optional.of(Failure.reason(e)));
        }
    }

    /** Other programs keep leader keys too. Patroni's is leased, and names a member whose own key gives its URLs. */
    private static boolean holdsLock(Api api, String folder) throws IOException {
        Optional<String> leader = leasedValue(api, folder + "/leader");
        return leader.isPresent()
                && leasedValue(api, folder + "/members/" + leader.get())
                        .filter(MEMBER_VALUE.asMatchPredicate())
                        .isPresent();
    }

    private static Optional<String> leasedValue(Api api, String key) throws IOException {
        return api.stored(key).filter(Api.Stored::leased).map(Api.Stored::value);
    }
}
