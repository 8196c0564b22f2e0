package io.etcdtls.planner;

import io.etcdtls.cluster.Member;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives a host that has yet to join all that is wanted of it, in one step. Its etcd does not run, so there is nothing to gate. */
public final class EnrolPlanner {
    private EnrolPlanner() {}

    public static Schedule plan(Survey survey, Wanted wanted, String name) {
        Node joiner = survey.node(name).orElseThrow();
        Planner.requireCertificates(joiner, wanted);
        ScheduleBuilder builder = new ScheduleBuilder(wanted);
        ScheduleBuilder.Change change = builder.change(joiner);
        new OwnLayout(joiner, wanted).edit(change, wanted.from(joiner), wanted.to(joiner), true);
        Stream<String> listed = survey.membership().orElseThrow().members().stream()
                .filter(Member::started)
                .flatMap(other -> other.peerUrls().stream().map(url -> other.name() + "=" + url));
        Stream<String> own = wanted.to(joiner).registered().stream().map(url -> name + "=" + url);
        change.set("initial-cluster", Stream.concat(listed, own).collect(Collectors.joining(",")))
                .set("initial-cluster-state", "existing")
                .add("enroll", 1, Step.Guard.NONE, false);
        return builder.schedule();
    }
}
