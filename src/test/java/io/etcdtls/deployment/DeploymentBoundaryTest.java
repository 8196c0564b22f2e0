package io.etcdtls.deployment;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.AndFullName.Predicates.fullNameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Java cannot seal an interface across packages without a module, so these rules do. */
class DeploymentBoundaryTest {
    private static final String INSIDE = "io.etcdtls.deployment..";
    private static final String KINDS = "io.etcdtls.deployment.*..";
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.etcdtls");

    @Test
    void everyKindHasASubPackage() {
        classes()
                .that()
                .implement(Deployment.class)
                .or()
                .implement(DeploymentKind.class)
                .should()
                .resideInAPackage(KINDS)
                .check(PRODUCT);
    }

    @Test
    void onlyTheListOfKindsNamesOne() {
        noClasses()
                .that()
                .resideOutsideOfPackage(KINDS)
                .and()
                .doNotBelongToAnyOf(Deployments.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(KINDS)
                .check(PRODUCT);
    }

    @Test
    void noCodeOutsideAsksForAKind() {
        noClasses()
                .that()
                .resideOutsideOfPackage(INSIDE)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(DeploymentKind.class, Configuration.class, Container.class, CommandTracer.class)
                .orShould()
                .accessTargetWhere(target(fullNameMatching(
                        ".*\\.(Deployment\\.configuration|StartedBy\\.(unit|restartCommand|environmentFile))\\(\\)")))
                .check(PRODUCT);
    }

    @Test
    void checksPlannersAndMachineCannotReachAHost() {
        noClasses()
                .that()
                .resideInAnyPackage("io.etcdtls.audit..", "io.etcdtls.plan..", "io.etcdtls.migration..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.etcdtls.host..")
                .check(PRODUCT);
    }
}
