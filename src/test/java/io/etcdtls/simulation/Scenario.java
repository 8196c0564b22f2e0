package io.etcdtls.simulation;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.migration.Run;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.plan.MigrationPlanner;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.plan.Schedule;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;

/** A cluster, the run that a real planner makes for it, and the cluster as the run's last steps describe it. */
record Scenario(String name, ModelCluster start, Run run, ModelCluster end) {
    private static final Issuer ISSUER = new Issuer(Optional.empty(), Disks.TODAY);
    static final Pair FIRST_CA = ISSUER.authority("first");

    static Scenario migration(int size, Goal.Plaintext plaintext) {
        ModelCluster start = ModelCluster.plaintext(size);
        return of(
                "migrate, " + plaintext.label(),
                start,
                intent(Intent.Kind.MIGRATE, plaintext, issue(start, FIRST_CA)),
                MigrationPlanner::plan);
    }

    /** A migration, and the three rotations of the cluster that it leaves. */
    static List<Scenario> all(int size) {
        Scenario migration = migration(size, Goal.Plaintext.CLOSE);
        ModelCluster secure = migration.end();
        Map<String, Map<Side, Credentials>> second = issue(secure, ISSUER.authority("second"));
        Scenario newCa = rotation("new CA", secure, Intent.Kind.ROTATE, second);
        return List.of(
                migration,
                rotation("renew", secure, Intent.Kind.ROTATE, issue(secure, FIRST_CA)),
                newCa,
                rotation("drop the old CA", newCa.end(), Intent.Kind.DROP_OLD_CA, second));
    }

    private static Scenario rotation(
            String name, ModelCluster start, Intent.Kind kind, Map<String, Map<Side, Credentials>> supplied) {
        return of(name, start, intent(kind, Goal.Plaintext.CLOSE, supplied), RotationPlanner::plan);
    }

    static Scenario of(String name, ModelCluster start, Intent intent, Function<Survey, Schedule> planner) {
        Schedule schedule = planner.apply(survey(start, intent));
        schedule.contents().values().forEach(start.disks::keep);
        return new Scenario(
                        name,
                        start,
                        new Run("r1", intent.kind(), start.membership(), List.of(), true, List.of()),
                        start)
                .with(schedule.steps());
    }

    Scenario with(List<Step> steps) {
        ModelCluster after = start.copy(new Random(0));
        for (Step step : steps) {
            ModelMember member = after.named(step.member());
            step.after().files().stream()
                    .filter(file -> !file.content().isEmpty())
                    .forEach(file -> member.disk.put(file.path(), file.content()));
            member.registered = step.after().peerUrls();
            member.boot = after.disks.boot(member.disk);
        }
        return new Scenario(
                name,
                start,
                new Run(
                        run.id(),
                        run.kind(),
                        run.membership(),
                        steps,
                        !run.membership().canSpareOne(),
                        List.of()),
                after.copy(new Random(0)));
    }

    static Survey survey(ModelCluster cluster, Intent intent) {
        Membership list = cluster.membership();
        return new Survey(
                true,
                cluster.members.stream()
                        .map(member -> MemoryHosts.node(
                                member.entry(), cluster.disks.files(member.disk), cluster.health(member, list)))
                        .toList(),
                Optional.of(list),
                List.of(),
                List.of(),
                List.of(),
                Optional.empty(),
                Optional.of(intent));
    }

    static Intent intent(Intent.Kind kind, Goal.Plaintext plaintext, Map<String, Map<Side, Credentials>> supplied) {
        return new Intent(
                kind, Goal.of(plaintext), supplied, Optional.empty(), false, "", Duration.ofSeconds(10), true);
    }

    static Map<String, Map<Side, Credentials>> issue(ModelCluster cluster, Pair authority) {
        Map<String, Map<Side, Credentials>> supplied = new HashMap<>();
        for (ModelMember member : cluster.members) {
            Credentials credentials = Credentials.of(
                    ISSUER.leaf(
                            new Issuer.Subject(
                                    "peer",
                                    member.name,
                                    List.of(member.registered.get(0).host())),
                            authority),
                    authority.certificate());
            supplied.put(member.name, Map.of(Side.PEER, credentials, Side.CLIENT, credentials));
        }
        return supplied;
    }

    int size() {
        return start.members.size();
    }

    @Override
    public String toString() {
        return name + ", " + size() + " members";
    }
}
