package io.etcdtls.planner;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Authorities;
import io.etcdtls.survey.Exposure;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Port;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Says in a few words what a step does to its member. */
final class StepTitle {
    private StepTitle() {}

    static String of(MemberTls from, MemberTls to, MemberTls end, Impact impact) {
        if (to.peer().admits() == Port.Admission.AUTO_TLS && !from.peer().showsSame(to.peer())) {
            return "show the real peer certificate";
        }
        List<String> parts = new ArrayList<>();
        boolean movesPeer =
                !Url.same(from.peer().listen(), to.peer().listen()) || !Url.same(from.registered(), to.registered());
        if (!to.hasTls() || (movesPeer && !to.peer().servesTls())) {
            if (movesPeer) {
                parts.add("plain peer");
            }
            if (!to.hasTls()) {
                parts.add("remove TLS");
            }
        } else {
            boolean equips = from.peer().credentials().trust().isEmpty()
                    && to.peer().credentials().trust().isPresent();
            boolean peer = movesPeer
                    || (from.peer().servesTls()
                            && from.peer().admits() != to.peer().admits());
            if (equips && from.peer().admits() != Port.Admission.AUTO_TLS) {
                parts.add(peer ? "trust and peer" : "trust");
            } else if (peer) {
                parts.add("peer");
            }
            parts.addAll(certificates(from, to));
        }
        if (to.hasTls() && !from.policy().revoked().equals(to.policy().revoked())) {
            parts.add("revocation list");
        }
        if (to.hasTls() || parts.isEmpty()) {
            parts.addAll(from.policy().changesTo(to.policy()).keySet());
        }
        if (parts.isEmpty()) {
            parts.add(
                    from.same(to)
                            ? "new certificates"
                            : end.peer().servesTls() && !to.peer().servesTls() ? "trust" : "client");
        }
        if (to.hasTls() && impact.loses(Caller.Kind.PLAINTEXT)) {
            parts.add("close plaintext");
        } else if (to.hasTls()
                && impact.reversed().loses(Caller.Kind.PLAINTEXT)
                && (Exposure.of(from.client().listen()) != Exposure.OPEN)) {
            parts.add("open plaintext");
        }
        return String.join(", ", parts);
    }

    private static List<String> certificates(MemberTls from, MemberTls to) {
        Set<String> parts = new LinkedHashSet<>();
        for (Side side : Side.values()) {
            Port before = from.port(side);
            Port after = to.port(side);
            if (before.chain().isEmpty() || before.admits() == Port.Admission.AUTO_TLS) {
                continue;
            }
            boolean verifies =
                    !before.authorities().isEmpty() && !after.authorities().isEmpty();
            if (verifies && Authorities.lacksAny(before.authorities(), after.authorities())) {
                parts.add("trust both CAs");
            }
            if (!before.startsWith(after)) {
                parts.add("new certificates");
            }
            if ((verifies
                            && !Authorities.without(before.authorities(), after.authorities())
                                    .isEmpty())
                    || (before.startsWith(after) && !after.startsWith(before))) {
                parts.add("drop the old CA");
            }
        }
        return List.copyOf(parts);
    }
}
