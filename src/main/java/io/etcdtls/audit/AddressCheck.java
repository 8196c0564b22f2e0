package io.etcdtls.audit;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Move;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Can a member move to the address that the plan gives it? */
final class AddressCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        outlook.wanted().flatMap(wanted -> wanted.move(node)).ifPresent(move -> judge(outlook, node, move, report));
    }

    private static void judge(Outlook outlook, Node node, Move move, Report report) {
        String host = node.location().host();
        List<Url> registered = MemberTls.of(node).registered();
        Optional<Node> owner = outlook.survey().readable().stream()
                .filter(other -> !other.name().equals(node.name()) && takes(outlook, other, node, move))
                .findFirst();
        if (owner.isPresent()) {
            report.error(
                    FindingId.MEMBER_ADDRESS,
                    host,
                    "The plan moves this member to " + move.to() + ", which is an address of "
                            + owner.get().name() + ".",
                    "Give it an address of its own.");
        } else if (node.facts().addresses().lacks(move.to())) {
            report.error(
                    FindingId.MEMBER_ADDRESS,
                    host,
                    "The plan moves this member to " + move.to() + ", and its host has only "
                            + node.facts().addresses().all().stream()
                                    .filter(own -> !Addresses.isLoopback(own))
                                    .sorted()
                                    .collect(joining(", "))
                            + ".",
                    "Add the address to the host first, or correct the plan.");
        }
        if (move.applyTo(registered).size() < registered.size()) {
            report.error(
                    FindingId.MEMBER_ADDRESS,
                    host,
                    "This member is registered as " + Url.join(registered)
                            + ", and one address cannot take the place of several.",
                    "Leave it one peer URL with etcdctl member update, or remove its address from the plan.");
        }
    }

    /** Members on one host may share an address, since each has ports of its own. */
    private static boolean takes(Outlook outlook, Node other, Node node, Move move) {
        return !other.location().host().equals(node.location().host())
                && (other.facts().addresses().has(move.to())
                        || Stream.concat(
                                        other.publicUrls(Side.PEER).stream(),
                                        outlook.end(other, Side.PEER).advertise().stream())
                                .anyMatch(url -> Addresses.canonical(url.host()).equals(move.to())));
    }
}
