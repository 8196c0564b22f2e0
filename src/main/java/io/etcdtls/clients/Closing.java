package io.etcdtls.clients;

import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.ClientList;
import java.time.Duration;
import java.util.List;

/** The last stage of a migration: whether plaintext can close. */
public final class Closing {
    public enum Verdict {
        CLEAR,
        /** Nobody was seen on plaintext, but a client's scheme or a member's traffic could not be read. */
        UNSURE,
        IN_USE
    }

    private Closing() {}

    /** A plan that skips the canary still needs a look, since a person decides by it. */
    public static Duration watch(Plan plan) {
        return plan.canary().isZero() ? Plan.DEFAULT_CANARY : plan.canary();
    }

    /** Those who are not known to be safe. The run moves a deployment's own health checks itself. */
    public static ClientList remaining(ClientList seen) {
        return new ClientList(
                seen.clients().stream()
                        .filter(client -> seen.mayUse(client, "http") && !client.mayBeProbe())
                        .toList(),
                seen.gaps(),
                seen.watched());
    }

    public static Verdict verdict(ClientList seen) {
        List<ClientList.Client> left = remaining(seen).clients();
        if (left.stream().anyMatch(ClientList.Client::plaintext)) {
            return Verdict.IN_USE;
        }
        return left.isEmpty() && seen.gaps().isEmpty() ? Verdict.CLEAR : Verdict.UNSURE;
    }
}
