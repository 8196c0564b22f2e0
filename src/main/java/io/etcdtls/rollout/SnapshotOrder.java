package io.etcdtls.rollout;

import java.nio.file.Path;

/**
 * Where a run's snapshot goes.
 *
 * @param hostFolder where it stays on a member's host, or empty to bring it to the folder on this machine
 */
public record SnapshotOrder(Path folder, String hostFolder, Watcher watcher) {
    /** Hears how far a snapshot has come. */
    public interface Watcher {
        void received(long bytes, long total);
    }
}
