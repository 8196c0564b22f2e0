package io.etcdtls.cluster;

import java.util.List;

/** A member as the cluster has registered it. The ID is hexadecimal, as etcdctl prints it. */
public record Member(String id, String name, List<Url> peerUrls, List<Url> clientUrls, boolean learner) {
    public Member {
        peerUrls = List.copyOf(peerUrls);
        clientUrls = List.copyOf(clientUrls);
    }

    /** A member publishes its name when it first starts. */
    public boolean started() {
        return !name.isEmpty();
    }

    public boolean securePeer() {
        return peerUrls.stream().anyMatch(Url::secure);
    }

    public String label() {
        return started() ? name : id;
    }
}
