package io.etcdtls.simulation;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.Outlook;
import io.etcdtls.certificates.CrossSignedCa;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.RunEnd;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.KubeadmPki;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Wanted;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The product's own audit and planners, asked once about each state. */
class KeptRules implements Rules {
    /** A node's facts are made once for each state of its host, so their identity stands for that state. */
    private static final IdentityHashMap<Object, Integer> HOSTS = new IdentityHashMap<>();

    @Override
    public Audit audit(Outlook outlook, Set<String> lowered) {
        return Disks.kept(
                List.of("audit", state(outlook.survey()), outlook.wanted(), lowered),
                () -> Rules.super.audit(outlook, lowered));
    }

    @Override
    public Schedule plan(Survey survey, Wanted wanted) {
        return Disks.kept(List.of("plan", state(survey), wanted), () -> Rules.super.plan(survey, wanted));
    }

    @Override
    public Schedule planRescue(Survey survey, Wanted wanted) {
        return Disks.kept(List.of("rescue", state(survey), wanted), () -> Rules.super.planRescue(survey, wanted));
    }

    @Override
    public Impact impact(Wanted wanted) {
        return Disks.kept(List.of("impact", wanted), () -> Rules.super.impact(wanted));
    }

    @Override
    public CrossSignedCa crossSign(CertificateFolder old, Survey survey, Supply supply) {
        // Each signature is a new file, and so a new state of every host. Who leads must not multiply those.
        Set<Object> shown = survey.nodes().stream()
                .map(node -> List.of(
                        node.runtime().credentials(Side.CLIENT).chain(),
                        node.kubeadm().map(KubeadmPki::authority)))
                .collect(Collectors.toSet());
        return Disks.kept(
                List.of("cross-sign", old.folder(), shown, supply), () -> Rules.super.crossSign(old, survey, supply));
    }

    @Override
    public List<Finding> auditEnd(RunEnd end) {
        Map<String, Integer> previews = new HashMap<>();
        end.previews()
                .forEach((name, preview) ->
                        previews.put(name, HOSTS.computeIfAbsent(preview.runtime(), runtime -> HOSTS.size())));

        boolean lost = end.survey().readable().stream()
                .anyMatch(node -> node.facts().addresses().all().size() == 1);
        // Only a joiner, or a host that has lost an address, makes it matter how the cluster stands now.
        Object now = end.joiners().isEmpty() && !lost
                ? end.survey().readable().stream()
                        .map(node -> node.facts().clock())
                        .findFirst()
                : List.of(state(end.survey()), end.states(), end.joiners());
        return Disks.kept(List.of("end", previews, now, end.forward()), () -> Rules.super.auditEnd(end));
    }

    private static List<Object> state(Survey survey) {
        StringBuilder state = new StringBuilder();
        for (Node node : survey.nodes()) {
            state.append(node.name())
                    .append(
                            node.problem().isPresent()
                                    ? ""
                                    : HOSTS.computeIfAbsent(node.facts(), facts -> HOSTS.size()))
                    .append(node.health().problem())
                    .append(node.health().leader())
                    .append(node.version());
        }
        survey.links().forEach(link -> state.append(link.state()));
        return List.of(state.toString(), survey.membership());
    }
}
