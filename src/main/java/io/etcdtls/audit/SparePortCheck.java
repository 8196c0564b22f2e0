package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Optional;

/** Can the client port serve both schemes, or else, is the spare port to be had? */
final class SparePortCheck implements Check.PerNode {
    @Override
    public void run(Survey survey, Node node, Report report) {
        List<Url> listeners = node.settings().listeners(Side.CLIENT);
        String where = node.where(Side.CLIENT.listen());
        if (ClientUrls.races(node) && ClientUrls.sharesPort(listeners)) {
            report.warning(
                    FindingId.SHARED_PORT,
                    where,
                    "While one port serves both schemes, this release now and then starts without plaintext gRPC. etcdtls checks its own restarts and repeats such a start; yours are not checked.",
                    "Close plaintext soon, or upgrade to 3.4.25 or 3.5.8.");
        }
        Optional<Intent> intent = survey.intent()
                .filter(wanted ->
                        wanted.kind() == Intent.Kind.MIGRATE && wanted.goal().secures(Side.CLIENT));
        if (intent.isEmpty()) {
            return;
        }
        ClientUrls urls =
                ClientUrls.of(survey, node, intent.get().goal(), intent.get().loosens());
        List<Url> added = urls.newOnSparePort(listeners);
        boolean taken = listeners.stream().anyMatch(url -> url.secure() && url.port() == urls.sparePort());
        if (!added.isEmpty() && taken) {
            report.error(
                    FindingId.SHARED_PORT,
                    where,
                    "This member needs a second port for " + Url.join(added) + ", and port " + urls.sparePort()
                            + " is in use on its host.",
                    "Set spare-port in the plan to a port that is free.");
        } else if (!added.isEmpty() && !urls.sharesPort()) {
            report.warning(
                    FindingId.SHARED_PORT,
                    where,
                    "This release cannot serve both schemes on one port reliably, so it will also listen on "
                            + Url.join(added) + ".",
                    "Let clients reach that port, through any firewall or published port. spare-port in the plan names another.");
        }
    }
}
