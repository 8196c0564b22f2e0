package io.etcdtls.survey;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import java.util.List;

/** From where a client port takes plaintext, the widest first. */
public enum Exposure {
    OPEN(Goal.Plaintext.KEEP),
    LOOPBACK(Goal.Plaintext.LOOPBACK),
    CLOSED(Goal.Plaintext.CLOSE);

    /** What a plan says of a port that is to stay so. */
    public final Goal.Plaintext inPlan;

    Exposure(Goal.Plaintext inPlan) {
        this.inPlan = inPlan;
    }

    public static Exposure of(Node node) {
        return of(node.settings().allListeners(Side.CLIENT));
    }

    /** Plaintext on loopback counts as open where TLS reaches no further, since nothing was closed there. */
    public static Exposure of(List<Url> listeners) {
        if (listeners.stream().noneMatch(Url::secure)) {
            return OPEN;
        }
        if (listeners.stream().noneMatch(Url::plain)) {
            return CLOSED;
        }
        List<Url> outward = listeners.stream()
                .filter(url -> url.network() && !url.loopback())
                .toList();
        return outward.isEmpty() || outward.stream().anyMatch(Url::plain) ? OPEN : LOOPBACK;
    }
}
