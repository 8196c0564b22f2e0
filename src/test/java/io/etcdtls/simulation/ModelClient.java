package io.etcdtls.simulation;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.ClientList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** An application. It uses every member that serves its kind. */
record ModelClient(ClientKind kind, Habit habit) {
    enum Habit {
        /** A look sees it and its scheme, and the log shows when it is turned away. */
        BUSY,
        /** A look sees its connection, but no scheme where the port serves both. The log never shows it. */
        SILENT,
        /** A look misses it, so only the canary can save it. */
        OCCASIONAL
    }

    static final List<ModelClient> EVERY = Arrays.stream(ClientKind.values())
            .flatMap(kind -> Arrays.stream(Habit.values()).map(habit -> new ModelClient(kind, habit)))
            .toList();

    /** What a watch of the client ports shows. */
    static ClientList look(ModelCluster cluster, List<ModelMember> reached, Duration watch) {
        List<ClientList.Client> seen = new ArrayList<>();
        for (ModelMember member : reached) {
            for (ModelClient client : member.running ? cluster.clients : List.<ModelClient>of()) {
                if (client.habit != Habit.OCCASIONAL
                        && ClientKind.served(member, cluster.day).contains(client.kind)) {
                    seen.add(client.seenAt(member, Optional.empty()));
                }
            }
            if (member.running && member.apiServerWorks(cluster.day)) {
                seen.add(new ModelClient(ClientKind.BOTH_CAS, Habit.BUSY)
                        .seenAt(
                                member,
                                Optional.of(new ClientList.LocalProcess(member.name, 2, "kube-apiserver", ""))));
            }
        }
        return new ClientList(seen, List.of(), watch);
    }

    private ClientList.Client seenAt(ModelMember member, Optional<ClientList.LocalProcess> process) {
        List<Url> listeners = member.boot.settings.listeners(Side.CLIENT);
        Url dialled = listeners.stream().filter(kind::dials).findFirst().orElseThrow();
        boolean hidden = habit == Habit.SILENT && listeners.containsAll(List.of(dialled.http(), dialled.https()));
        String address = process.isPresent() ? dialled.host() : "198.51.100." + (1 + EVERY.indexOf(this));
        return new ClientList.Client(
                member.name, address, dialled, hidden ? "unknown" : dialled.scheme(), 1, process, false);
    }
}
