package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Optional;

/**
 * Does a server certificate's common name spell a user? Under RBAC the JSON gateway dials etcd with that certificate,
 * and a request with no password then acts as the user.
 */
final class ServerUserCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        // This is the pair that the work leaves, so a renewal that takes the name away is not refused for it.
        Optional<Pair> pair = outlook.credentials(node, Side.CLIENT).pair();
        String name = pair.flatMap(Pair::leaf).map(Certificate::commonName).orElse("");
        if (name.isEmpty()
                || !node.has(Feature.GRPC)
                || outlook.survey().rights().filter(rights -> !rights.rbac()).isPresent()) {
            return;
        }
        Optional<List<String>> users = outlook.survey().rights().flatMap(Api.Rights::users);
        // Under RBAC there is always a user "root".
        boolean user = outlook.survey().rights().isPresent()
                && users.orElse(List.of("root")).contains(name);
        // An unanswered question is no proof of safety. A cluster that is down cannot be asked, and must stay
        // repairable.
        boolean unknown = outlook.survey().live()
                && users.isEmpty()
                && (outlook.survey().rights().isPresent()
                        || name.equals("root")
                        || outlook.survey().nodes().stream()
                                .anyMatch(other -> other.health().serving()));
        if (user || unknown) {
            report.errorIf(
                    user || outlook.wanted().isPresent(),
                    FindingId.SERVER_CN,
                    pair.orElseThrow().certificate().where(),
                    "This server certificate has the common name \"" + name + "\", "
                            + (user ? "which is an etcd user" : "and etcd's users could not be listed")
                            + ". Under RBAC the JSON gateway lets a request with no password act as the user of that name.",
                    "Reissue it without a common name, as etcdtls rotate and etcdtls certs issue do."
                            + (user ? "" : " Or pass --user and --password-file for a user with the root role."));
        }
    }
}
