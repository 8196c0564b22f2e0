package io.etcdtls.survey;

import java.util.Locale;
import java.util.Map;

/**
 * How a client on a member's host is told to reach etcd.
 *
 * @param place the file that says so, or empty if none was found
 * @param values its settings for etcd and no others, by flag, variable or dotted YAML key. A list is joined by commas.
 * @param unit the service that runs just this client, or empty
 * @param user its numeric user on the host
 * @param seesPki whether a pod has the host's /etc/kubernetes/pki mounted
 */
public record ClientSetup(
        ClientList.LocalProcess process,
        Program program,
        Start start,
        String place,
        Map<String, String> values,
        String unit,
        String user,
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

    public String value(String key) {
        return values.getOrDefault(key, "");
    }
}
