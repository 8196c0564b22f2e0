package io.etcdtls.machine;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.planner.MemberState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One member and its host. It is well until a story says otherwise. */
final class FakeMember {
    final String name;
    final Map<String, String> files = new HashMap<>();
    final Map<String, Link.State> links = new HashMap<>();

    boolean listed = true;
    boolean learner;
    List<Url> registered;
    Optional<Membership> staleList = Optional.empty();

    MemberState written;
    MemberState startedFrom;
    boolean reachable = true;
    /** Whether the present process never reached it. */
    boolean away;

    List<ForeignEdit> foreignEdits = List.of();
    boolean running = true;
    boolean failed;
    boolean overridden;

    String problem = "";
    long lag;
    boolean givesIndex = true;
    List<String> portFaults = List.of();
    List<String> unseen = List.of();

    FakeMember(String name) {
        this.name = name;
        written = Inputs.plain(name);
        startedFrom = written;
        registered = written.peerUrls();
    }

    void write(MemberState state) {
        state.files().forEach(file -> files.put(file.path(), file.content()));
        written = state;
    }

    void start() {
        startedFrom = written;
        running = true;
        failed = false;
    }

    void stop(boolean givenUp) {
        running = false;
        failed = givenUp;
    }
}
