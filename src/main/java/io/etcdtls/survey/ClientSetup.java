package io.etcdtls.survey;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * How a client on a member's host is told to reach etcd.
 *
 * @param place the file that says so, or empty if none was found
 * @param values its settings for etcd and no others, by flag, variable or dotted YAML key. A list is joined by commas.
 * @param unit the service that runs just this client, or empty
 * @param host the SSH destination of the member on whose host it runs
 * @param user its numeric user on the host
 * @param owner that user's name, or the number where the host has no name for it
 * @param seesPki whether a pod has the host's /etc/kubernetes/pki mounted
 */
public record ClientSetup(
        ClientList.LocalProcess process,
        Program program,
        Start start,
        String place,
        Map<String, String> values,
        String unit,
        String host,
        String user,
        String owner,
        boolean seesPki) {

    public enum Program {
        KUBE_APISERVER,
        PATRONI,
        APISIX;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public enum Start {
        HOST,
        CONTAINER,
        POD
    }

    /** The value of the first setting whose name has this form. */
    public Optional<String> valueLike(String keys) {
        return values.entrySet().stream()
                .filter(setting ->
                        setting.getKey().matches(keys) && !setting.getValue().isEmpty())
                .map(Map.Entry::getValue)
                .findFirst();
    }

    public String value(String key) {
        return values.getOrDefault(key, "");
    }
}
