package io.etcdtls;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.machine.RunKind;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each package may use only those before it. */
    private static final List<String> LAYERS = List.of(
            "cluster",
            "pki",
            "host",
            "deployment",
            "etcd",
            "survey",
            "tls",
            "planner",
            "audit",
            "machine",
            "journal",
            "rollout",
            "planfile",
            "certificates",
            "clients",
            "lifecycle",
            "command",
            "report",
            "demo",
            "cli");

    private static final String PURE = "io\\.etcdtls\\.((tls|planner|audit|machine)\\..*)";

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.etcdtls");

    @Test
    void everyClassIsInALayer() {
        classes().should().resideInAnyPackage(packages(LAYERS)).check(PRODUCT);
    }

    @Test
    void theCommandLineKnowsNeitherTheMachineNorTheLoop() {
        noClasses()
                .that()
                .resideInAPackage("io.etcdtls.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(List.of("machine", "journal", "rollout")))
                .check(PRODUCT);
    }

    @Test
    void nothingBelowTheViewsNeedsATerminal() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(LAYERS.subList(0, LAYERS.indexOf("report"))))
                .should()
                .dependOnClassesThat()
                .haveNameMatching("(picocli|org\\.jline)\\..*|java\\.io\\.(Console|PrintStream)")
                .check(PRODUCT);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        for (int next = 1; next < LAYERS.size(); next++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(0, next)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(next, LAYERS.size())))
                    .check(PRODUCT);
        }
    }

    @Test
    void auditPlannersAndMachineTouchNoNetworkOrProcess() {
        noClasses()
                .that()
                .haveNameMatching(PURE)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(String.join(
                        "|",
                        "java\\.net\\.(\\w*Socket|URL|http\\.).*",
                        "javax\\.net\\..*",
                        "java\\.nio\\.channels\\..*",
                        "java\\.lang\\.(Process.*|Runtime|Thread|System)",
                        "(net\\.schmizz|io\\.grpc|io\\.etcd)\\..*",
                        "io\\.etcdtls\\.host\\.(?!HostFiles$|Entry).*",
                        "io\\.etcdtls\\.etcd\\.(?!Api\\$Rights).*",
                        "io\\.etcdtls\\.survey\\.(ClusterHosts|LiveMember|Surveyor)"))
                .check(PRODUCT);
    }

    /** The audit of a certificate folder has no survey to go by. */
    @Test
    void ofThoseOnlyTheFolderAuditOpensFiles() {
        noClasses()
                .that()
                .haveNameMatching(PURE)
                .and()
                .haveNameNotMatching(".*FolderAudit.*")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(Local)?Files")
                .check(PRODUCT);
    }

    @Test
    void auditPlannersAndMachineReadNoClock() {
        noClasses()
                .that()
                .haveNameMatching(PURE)
                .should()
                .callMethod(java.time.Instant.class, "now")
                .check(PRODUCT);
    }

    /** The stored format and the kind itself may name one, to read it and to say what is true of such a run. */
    @Test
    void nothingBelowTheCommandsAsksWhichIsRunning() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.etcdtls.command..")
                .and()
                .haveNameNotMatching(".*\\.(RunKind|RunFormat)")
                .should()
                .accessFieldWhere(DescribedPredicate.describe(
                        "names a kind of run",
                        access -> access.getTargetOwner().isEquivalentTo(RunKind.class)
                                && access.getTarget().getRawType().isEquivalentTo(RunKind.class)))
                .check(PRODUCT);
        // The name of a command goes into the lock, the record and the report, and nowhere else.
        noClasses()
                .that()
                .resideOutsideOfPackages("io.etcdtls.command..", "io.etcdtls.report..")
                .and()
                .haveNameNotMatching(".*\\.(Lifecycle|Courier|RunFormat|RunStart)")
                .should()
                .callMethod(Operation.class, "command")
                .orShould()
                .callMethod(RunStart.class, "command")
                .check(PRODUCT);
    }

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> "io.etcdtls." + layer + "..").toArray(String[]::new);
    }
}
