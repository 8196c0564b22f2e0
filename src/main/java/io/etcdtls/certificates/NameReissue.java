package io.etcdtls.certificates;

import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Replacement;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Move;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives a planned name or address to the certificates that lack it, under the CA that issued each. All else about such a
 * certificate stays, its other names included, since a client may depend on any of them. One that cannot be issued
 * again is left as it is, and the audit says what it lacks.
 */
public final class NameReissue {
    /** @param sides the ports that show this pair */
    private record Due(Node node, List<Side> sides, List<Certificate> chain, List<String> hosts) {
        /** The port whose CA and profile the pair goes by. */
        Side side() {
            return sides.contains(Side.CLIENT) ? Side.CLIENT : Side.PEER;
        }
    }

    /**
     * What is wanted with the new pairs.
     *
     * @param files what the plan's folder gets when the run ends, if it holds the members' pairs at all */
    public record Reissued(Wanted wanted, Optional<Replacement> files) {}

    private final Survey survey;
    private final CertificateFolder folder;
    private final List<Due> due = new ArrayList<>();
    private Wanted wanted;

    public NameReissue(Survey survey, Plan.Certificates certificates, Wanted asked) {
        this.survey = survey;
        this.folder = certificates.folder();
        this.wanted = asked;
        // Files that the plan names by paths of their own may be shared by members, or read by other programs.
        boolean ownFiles = !certificates.onHosts()
                && Stream.of("cert", "key", "peer-cert", "peer-key").noneMatch(folder.paths()::containsKey);
        for (Node node : survey.readable()) {
            for (Side side : Side.values()) {
                takeSupplied(node, side);
            }
            MemberTls end = wanted.to(node);
            Stream.of(Side.values())
                    .filter(side -> ownFiles && !lacking(node, side).isEmpty())
                    .map(side -> end.port(side).chain())
                    .distinct()
                    .map(chain -> due(node, chain))
                    .filter(this::canSign)
                    .forEach(due::add);
        }
    }

    /** A pair that both ports show stays one pair, which is what lets it be swapped with no restart. */
    private Due due(Node node, List<Certificate> chain) {
        List<Side> sides = Stream.of(Side.values())
                .filter(side -> wanted.to(node).port(side).chain().equals(chain))
                .toList();
        return new Due(
                node,
                sides,
                chain,
                sides.stream().flatMap(side -> lacking(node, side).stream()).toList());
    }

    private List<String> lacking(Node node, Side side) {
        Port port = wanted.to(node).port(side);
        return port.chain().isEmpty() || port.admits() == Port.Admission.AUTO_TLS
                ? List.of()
                : planned(node, side)
                        .filter(host -> !port.chain().get(0).isFor(host))
                        .toList();
    }

    private Stream<String> planned(Node node, Side side) {
        Port port = wanted.to(node).port(side);
        Stream<String> address = wanted.move(node).stream().map(Move::to);
        if (side == Side.PEER) {
            // A host that has lost its old address dials its peers from another, and etcd checks that one too.
            return address.flatMap(host -> Stream.concat(Stream.of(host), node.facts().sources().values().stream()));
        }
        return Stream.concat(
                wanted.terms().addressing().names().stream(),
                address.filter(host -> Stream.concat(port.listeners().stream(), port.advertise().stream())
                        .anyMatch(url -> url.host().equals(host))));
    }

    /** The operator may have put a pair with the new names into the folder already. Another CA's would take a rotation. */
    private void takeSupplied(Node node, Side side) {
        List<String> lacking = lacking(node, side);
        List<Certificate> present = wanted.to(node).port(side).chain();
        wanted.supply()
                .of(node.name(), side)
                .pair()
                .filter(pair -> !lacking.isEmpty() && pair.usable())
                .filter(pair -> lacking.stream().allMatch(pair.chain().get(0)::isFor)
                        && pair.chain().get(0).issuer().equals(present.get(0).issuer()))
                .ifPresent(pair -> show(node, side, pair));
    }

    /** During a change of CA the chain ends in a cross-signed CA, on which clients of the old one depend. */
    private void show(Node node, Side side, Pair pair) {
        List<Certificate> present = wanted.to(node).port(side).chain();
        wanted = wanted.showing(node, side, pair.followedBy(present.subList(1, present.size())));
    }

    private Optional<Pair> hostsCa(Due pair) {
        return KubeadmSubjects.signer(survey, folder).filter(own -> issued(own, pair));
    }

    private boolean canSign(Due pair) {
        Pair authority = folder.authority(pair.side());
        return hostsCa(pair).isPresent()
                || (folder.signer().isPresent()
                        ? Authorities.vouchFor(authority.chain(), pair.chain())
                        : authority.defects().isEmpty() && issued(authority, pair));
    }

    private static boolean issued(Pair authority, Due pair) {
        return Authorities.vouchFor(
                authority.chain().subList(0, 1), pair.chain().subList(0, 1));
    }

    /** Whether {@link #issue} has anything to sign. */
    public boolean signs() {
        return !due.isEmpty();
    }

    /** In memory. A dry run asks no outside CA, and needs no passphrase. */
    public Reissued issue(Instant now, boolean dryRun) {
        if (due.isEmpty()) {
            return new Reissued(wanted, Optional.empty());
        }
        Wanted before = wanted;
        Replacement files = new Replacement(
                folder,
                List.of(),
                false,
                true,
                Issuer.renewing(now),
                dryRun,
                issuer -> due.forEach(pair -> issue(issuer, pair)));
        Reissued reissued =
                new Reissued(wanted, due.stream().anyMatch(this::isInFolder) ? Optional.of(files) : Optional.empty());
        wanted = before;
        return reissued;
    }

    private void issue(FolderIssuer issuer, Due pair) {
        Certificate present = pair.chain().get(0);
        boolean server = pair.side() == Side.CLIENT;
        FolderIssuer.Successor successor = new FolderIssuer.Successor(
                pair.node().name(),
                server ? "" : "-peer",
                new Issuer.Subject(
                        server ? "server" : "peer",
                        present.commonName(),
                        Stream.concat(present.names().stream(), pair.hosts().stream())
                                .toList(),
                        Optional.of(present),
                        false));
        Pair issued = issuer.sign(successor, pair.side(), hostsCa(pair));
        if (isInFolder(pair)) {
            issuer.keep(successor, issued);
        }
        pair.sides().forEach(side -> show(pair.node(), side, issued));
    }

    /** The folder of a plan that adopted a cluster is empty, and one pair there would be taken for both of a member's. */
    private boolean isInFolder(Due pair) {
        return folder.has("cert", pair.node().name());
    }
}
