package io.etcdtls.audit;

import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The findings of every check, worst first. */
public record Audit(List<Finding> findings) {
    private static final List<Check> CHECKS = List.of(
            new HostCheck(),
            new AccessCheck(),
            new DeploymentCheck(),
            new DataFolderCheck(),
            new AutoTlsCheck(),
            new MembershipCheck(),
            new QuorumCheck(),
            new LinkCheck(),
            new ConfigCheck(),
            new StartFailureCheck(),
            new V2DataCheck(),
            new UrlCheck(),
            new AddressCheck(),
            new PlaintextCheck(),
            new SparePortCheck(),
            new ProxyCheck(),
            new PeerCertificateCheck(),
            new ServerCertificateCheck(),
            new ServerUserCheck(),
            new ClientCertificateCheck(),
            new HostClientCheck(),
            new WideTrustCheck(),
            new OldCaCheck(),
            new RevocationCheck(),
            new WeakTlsCheck(),
            new DependentCheck(),
            new PatroniCheck(),
            new LogCheck());

    /** These ask whether a member's settings work, so they judge it as it would start at the end of the run. */
    private static final List<Check> OF_A_START =
            List.of(new StartupCheck(), new ProbeCheck(), new TlsFileCheck(), new PolicyCheck());

    /** These ask what only a member has, so they pass over a v2 proxy. */
    private static final Set<Class<? extends Check>> OF_MEMBERS = Set.of(
            DeploymentCheck.class,
            DataFolderCheck.class,
            MembershipCheck.class,
            QuorumCheck.class,
            UrlCheck.class,
            SparePortCheck.class,
            ClientCertificateCheck.class);

    public Audit {
        findings = findings.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::severity)
                        .thenComparing(Finding::id)
                        .thenComparing(Finding::member))
                .toList();
    }

    /** Runs every check on a cluster of which nothing is wanted. */
    public static Audit of(Survey survey, Set<String> lowered) {
        return of(Outlook.of(survey), lowered);
    }

    /**
     * Runs every check.
     *
     * @param lowered ids whose errors the operator has turned into warnings
     */
    public static Audit of(Outlook outlook, Set<String> lowered) {
        List<Finding> findings = new ArrayList<>();
        Set<List<Object>> seen = new HashSet<>();
        Outlook started = outlook.asStarted();
        // A run must still be refused a proxy that its plan takes for a member.
        List<Node> withoutProxies =
                outlook.survey().nodes().stream().filter(node -> !node.proxy()).toList();
        Outlook members = outlook.wanted().isPresent()
                ? outlook
                : Outlook.of(outlook.survey().with(withoutProxies));
        Report report = new Report("", finding -> {
            // One pair often serves both ports, and its fault is one fault.
            String cause = finding.message().split("\\. ", 2)[0].replaceFirst("\\.$", "");
            if (seen.add(List.of(finding.id(), finding.severity(), finding.member(), finding.where(), cause))) {
                findings.add(CertificateOwner.advising(finding, outlook.survey()));
            }
        });
        CHECKS.forEach(check -> check.run(OF_MEMBERS.contains(check.getClass()) ? members : outlook, report));
        OF_A_START.forEach(check -> check.run(started, report));
        return new Audit(findings).lowering(lowered);
    }

    public Audit lowering(Set<String> lowered) {
        return new Audit(findings.stream()
                .map(finding -> finding.error() && lowered.contains(finding.id().id())
                        ? finding.as(Finding.Severity.WARNING, "Lowered by --ignore-check.")
                        : finding)
                .toList());
    }

    public Audit plus(Collection<Finding> others) {
        return new Audit(Stream.concat(findings.stream(), others.stream()).toList());
    }

    public boolean failed() {
        return findings.stream().anyMatch(Finding::error);
    }

    public Audit only(Predicate<Finding> wanted) {
        return new Audit(findings.stream().filter(wanted).toList());
    }
}
