package io.etcdtls.etcd;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/** One member's API. Every call has a deadline. One that failed may still have applied, so it is repeated only after an expired token. */
public interface Api extends AutoCloseable {
    /** Whether RBAC is on, and whether this connection may change membership. */
    record Rights(boolean rbac, boolean sufficient, String detail) {}

    /** Takes the parts of a snapshot in their order, on the connection's own thread. */
    interface SnapshotSink {
        void write(ByteBuffer part, long remaining) throws IOException;
    }

    /** Includes a linearizable read, which a member can serve only with quorum and once it has caught up. */
    Health health() throws IOException;

    List<String> alarms() throws IOException;

    Rights rights() throws IOException;

    /** The first keys below a folder of the v3 store, or none if they cannot be read. */
    default List<String> keysBelow(String folder) {
        return List.of();
    }

    void updatePeerUrls(String memberId, List<Url> urls) throws IOException;

    /** Must be asked of the leader. */
    void moveLeader(String toMemberId) throws IOException;

    /** Streams the database, followed by its SHA-256. */
    void snapshot(SnapshotSink sink, Duration limit) throws IOException;

    @Override
    void close();
}
