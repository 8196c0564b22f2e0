package io.etcdtls.etcd;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One member's API. Every call has a deadline. One that failed may still have applied, so it is repeated only after an expired token. */
public interface Api extends AutoCloseable {
    /**
     * Whether RBAC is on, and whether this connection may change membership.
     *
     * @param users the names of the v3 users, if they could be listed
     */
    record Rights(boolean rbac, boolean sufficient, String detail, Optional<List<String>> users) {
        public Rights(boolean rbac, boolean sufficient, String detail) {
            this(rbac, sufficient, detail, Optional.empty());
        }
    }

    /** Takes the parts of a snapshot in their order, on the connection's own thread. */
    interface SnapshotSink {
        void write(ByteBuffer part, long remaining) throws IOException;
    }

    /** Includes a linearizable read, which a member can serve only with quorum and once it has caught up. */
    Health health() throws IOException;

    List<String> alarms() throws IOException;

    Rights rights() throws IOException;

    /** Every key below a folder of the v3 store. etcd 2 has no such store. */
    default List<String> keysBelow(String folder) throws IOException {
        return List.of();
    }

    /** A value in the v3 store, and whether a lease holds its key. */
    record Stored(String value, boolean leased) {}

    default Optional<Stored> stored(String key) throws IOException {
        return Optional.empty();
    }

    void updatePeerUrls(String memberId, List<Url> urls) throws IOException;

    /** Must be asked of the leader. */
    void moveLeader(String toMemberId) throws IOException;

    /** Streams the database, followed by its SHA-256. */
    void snapshot(SnapshotSink sink, Duration limit) throws IOException;

    @Override
    void close();
}
