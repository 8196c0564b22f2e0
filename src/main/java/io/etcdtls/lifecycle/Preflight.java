package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Judge;
import io.etcdtls.audit.Outlook;
import io.etcdtls.certificates.MemberIssuer;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Refusal;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.KubeadmChanges;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Terms;
import io.etcdtls.tls.Wanted;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Plans what is wanted, and then judges the present, the steps and the end. It changes nothing, here or on the hosts. */
public record Preflight(ConnectedCluster cluster, Rules rules, Waivers waivers, Reporter reporter, Issued issued) {
    public Preflight(ConnectedCluster cluster, Waivers waivers, Reporter reporter) {
        this(cluster, Rules.STANDARD, waivers, reporter);
    }

    public Preflight(ConnectedCluster cluster, Rules rules, Waivers waivers, Reporter reporter) {
        this(cluster, rules, waivers, reporter, new Issued(reporter));
    }

    /** The cluster as it is, with nothing wanted of it. */
    public Judgement present() {
        Outlook outlook = Outlook.of(cluster.consider(Supply.NONE, ""));
        return Judgement.withoutSteps(outlook, rules.audit(outlook, waivers.lowered()));
    }

    /** Where every command starts from. */
    public Wanted asObserved(Plan plan) {
        return Wanted.asObserved(
                cluster.survey(),
                new Terms(
                        plan.tlsFolder(), plan.canary(), waivers.allowDowntime() || plan.allowDowntime(), plan.stop()));
    }

    /** The checks alone, for certificates that are only looked at or have yet to be issued. */
    public Judgement check(Wanted wanted) {
        Outlook outlook =
                new Outlook(cluster.consider(wanted.brought(), wanted.terms().tlsFolder()), Optional.of(wanted));
        return Judgement.withoutSteps(outlook, rules.audit(outlook, waivers.lowered()));
    }

    public Judgement judge(Wanted wanted) {
        return judge(wanted, rules::plan, Cure.NONE);
    }

    /**
     * Plans with this planner, and judges the steps.
     *
     * @param planner may throw a {@link Refusal}
     */
    public Judgement judge(Wanted wanted, BiFunction<Survey, Wanted, Schedule> planner, Cure cure) {
        Judgement checked = check(wanted);
        Survey survey = checked.survey();
        try {
            Schedule schedule = planner.apply(survey, wanted);
            Audit audit = Judge.of(survey, wanted, Optional.of(schedule.steps()), cure)
                    .excusing(checked.audit());
            return new Judgement(checked.outlook(), audit, schedule, rules.impact(wanted));
        } catch (Refusal refusal) {
            Audit audit = Judge.of(survey, wanted, Optional.empty(), cure).excusing(checked.audit());
            return Judgement.refused(checked.outlook(), audit, refusal);
        }
    }

    /** What these certificates hold for the cluster. Those that are still to be issued are left out. */
    public Supply supply(Plan.Certificates certificates) {
        CertificateFolder folder = certificates.folder();
        Map<String, Map<Side, Credentials>> supplied = new HashMap<>();
        for (Node node : cluster.survey().readable()) {
            if (!certificates.issue() || !lacksPair(folder, node)) {
                Function<Side, Credentials> read = side -> certificates.onHosts()
                        ? cluster.onHost(folder, node, side)
                        : completed(folder.credentials(node.name(), side), node);
                supplied.put(
                        node.name(), Map.of(Side.PEER, read.apply(Side.PEER), Side.CLIENT, read.apply(Side.CLIENT)));
            }
        }
        // Without a client pair the tool borrows a member's own, so a folder need not have one, and a clone lacks its
        // key.
        Optional<Pair> client = Optional.of(folder.client())
                .filter(pair -> pair.key().present() || folder.paths().containsKey("client-cert"));
        return new Supply(supplied, client, certificates.onHosts(), KubeadmChanges.NONE);
    }

    /** Whether the folder has no pair for this member, or one whose key stayed with a colleague and never reached the host. */
    public static boolean lacksPair(CertificateFolder folder, Node node) {
        Credentials own = folder.credentials(node.name(), Side.CLIENT);
        return !folder.has("cert", node.name())
                || (!own.pair().orElseThrow().key().present()
                        && (folder.signer().isPresent()
                                || folder.authority(Side.CLIENT).usable())
                        && onHost(node).stream()
                                .noneMatch(pair -> Authorities.vouchFor(own.authorities(), pair.chain())));
    }

    private static Credentials completed(Credentials supplied, Node node) {
        return new Credentials(supplied.pair().map(pair -> pair.completedBy(onHost(node))), supplied.trust());
    }

    private static List<Pair> onHost(Node node) {
        return Arrays.stream(Side.values())
                .flatMap(side -> node.runtime().credentials(side).pair().stream())
                .toList();
    }

    /**
     * Issues what the folder lacks, in memory, with names from the live cluster and the plan.
     *
     * @param newCa whether the operator has asked for another CA than the members trust
     */
    public CertificateFolder issue(CertificateFolder present, Addressing planned, boolean dryRun, boolean newCa) {
        CertificateFolder folder = present.without(cluster.survey().readable().stream()
                .filter(node -> present.has("cert", node.name()) && lacksPair(present, node))
                .map(Node::name)
                .toList());
        MemberIssuer members = new MemberIssuer(cluster.survey(), folder);
        String how = folder.signer().isPresent()
                ? ", through the sign command."
                : !newCa && members.hostsCa().isPresent() ? ", under the hosts' own CA." : ". Keep its CA keys safe.";
        return issued.stage(
                folder,
                new Issuer(Optional.empty(), Instant.now()),
                dryRun,
                issuer -> members.issue(issuer, newCa, planned),
                count -> Optional.of("Issued " + count + (count == 1 ? " certificate" : " certificates") + " into "
                        + folder.folder() + how));
    }
}
