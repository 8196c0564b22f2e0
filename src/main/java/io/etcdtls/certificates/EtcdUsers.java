package io.etcdtls.certificates;

import io.etcdtls.cluster.Feature;
import io.etcdtls.etcd.Api;
import io.etcdtls.host.Script;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Optional;

/** Under RBAC a certificate's common name is its user, so a pair is of no use until etcd has that user. */
public final class EtcdUsers {
    private EtcdUsers() {}

    /** What the operator has to know of a pair with this common name, if anything. */
    public static Optional<String> advice(Survey survey, String name) {
        if (name.isEmpty() || survey.rights().filter(rights -> !rights.rbac()).isPresent()) {
            return Optional.empty();
        }
        Optional<List<String>> users = survey.rights().flatMap(Api.Rights::users);
        if (users.isEmpty()) {
            return Optional.of(unknown(
                    name, survey.rights().isPresent() ? "its users could not be listed" : "no member answered"));
        }
        if (users.get().contains(name)) {
            return Optional.empty();
        }
        boolean noPassword = survey.readable().stream().allMatch(node -> node.has(Feature.USERS_WITHOUT_PASSWORDS));
        return Optional.of("RBAC is on, and etcd has no user \"" + name
                + "\", so this pair alone is denied every key. Add it, with a role:"
                + "\n  etcdctl user add " + Script.word(name) + (noPassword ? " --no-password" : "")
                + "\n  etcdctl user grant-role " + Script.word(name) + " ROLE");
    }

    public static String unknown(String name, String reason) {
        return "Under RBAC etcd needs a user \"" + name + "\" for this pair. That was not checked: " + reason + ".";
    }
}
