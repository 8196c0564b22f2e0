package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Optional;

/** Can the client port serve both schemes, or else, is the spare port to be had? */
final class SparePortCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        List<Url> listeners = node.settings().listeners(Side.CLIENT);
        String where = node.where(Side.CLIENT.listen());
        if (ClientUrls.races(node) && ClientUrls.sharesPort(listeners)) {
            report.warning(
                    FindingId.SHARED_PORT,
                    where,
                    "While one port serves both schemes, this release now and then starts without plaintext gRPC. etcdtls checks its own restarts and repeats such a start; yours are not checked.",
                    "Close plaintext soon, or upgrade to 3.4.25 or 3.5.8.");
        }
        List<Url> end = outlook.end(node, Side.CLIENT).listen();
        boolean apart = !ClientUrls.canSharePort(node);
        List<Url> added = end.stream()
                .filter(url -> url.network() && !listeners.contains(url))
                .filter(url -> listeners.stream().noneMatch(own -> own.port() == url.port())
                        || (apart && end.contains(url.http()) && end.contains(url.https())))
                .toList();
        Optional<Url> taken = added.stream()
                .filter(url -> node.facts().ports().contains(url.port()) || listeners.contains(url.https()))
                .findFirst();
        if (taken.isPresent()) {
            report.error(
                    FindingId.SHARED_PORT,
                    where,
                    "This member needs a second port for " + Url.join(added) + ", and port "
                            + taken.get().port() + " is in use on its host.",
                    "Set spare-port in the plan to a port that is free.");
        } else if (!added.isEmpty() && apart) {
            report.warning(
                    FindingId.SHARED_PORT,
                    where,
                    "This release cannot serve both schemes on one port reliably, so it will also listen on "
                            + Url.join(added) + ".",
                    "Let clients reach that port, through any firewall or published port. spare-port in the plan names another.");
        }
    }
}
