package io.etcdtls.audit;

import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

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
            new StartupCheck(),
            new StartFailureCheck(),
            new V2DataCheck(),
            new UrlCheck(),
            new PlaintextCheck(),
            new ProbeCheck(),
            new ProxyCheck(),
            new PeerCertificateCheck(),
            new ServerCertificateCheck(),
            new ServerUserCheck(),
            new ClientCertificateCheck(),
            new WideTrustCheck(),
            new TlsFileCheck(),
            new RevocationCheck(),
            new DependentCheck(),
            new PatroniCheck(),
            new LogCheck());

    public Audit {
        findings = findings.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::severity)
                        .thenComparing(Finding::id)
                        .thenComparing(Finding::member))
                .toList();
    }

    /**
     * Runs every check.
     *
     * @param lowered ids whose errors the operator has turned into warnings
     */
    public static Audit of(Survey survey, Set<String> lowered) {
        List<Finding> findings = new ArrayList<>();
        Set<List<Object>> seen = new HashSet<>();
        for (Check check : CHECKS) {
            check.run(survey, finding -> {
                // One pair often serves both ports, and its fault is one fault.
                if (seen.add(List.of(
                        finding.id(),
                        finding.severity(),
                        finding.member(),
                        finding.where(),
                        finding.message().split("\\. ", 2)[0].replaceFirst("\\.$", "")))) {
                    findings.add(
                            finding.error() && lowered.contains(finding.id().id())
                                    ? new Finding(
                                            finding.id(),
                                            Finding.Severity.WARNING,
                                            finding.member(),
                                            finding.where(),
                                            finding.message() + " (Lowered by --ignore-check.)",
                                            finding.remedy())
                                    : finding);
                }
            });
        }
        return new Audit(findings);
    }

    public boolean failed() {
        return findings.stream().anyMatch(Finding::error);
    }

    public Audit only(Predicate<Finding> wanted) {
        return new Audit(findings.stream().filter(wanted).toList());
    }
}
