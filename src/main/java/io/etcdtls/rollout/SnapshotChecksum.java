package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Parallel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Checks etcd's trailing SHA-256 by reading the file back, close behind its writer, so that it adds little time. */
final class SnapshotChecksum {
    private static final int DIGEST_BYTES = 32;
    private static final Duration PAUSE = Duration.ofMillis(5);

    private final CompletableFuture<Optional<String>> fault;
    private volatile boolean written;

    SnapshotChecksum(Path file) {
        fault = Parallel.start(() -> {
            try (FileChannel channel = FileChannel.open(file)) {
                return matches(channel) ? Optional.empty() : Optional.of("its checksum does not match");
            } catch (IOException e) {
                return Optional.of(Failure.reason(e));
            }
        });
    }

    /** The file will grow no more. */
    void complete() {
        written = true;
    }

    void require() throws IOException {
        complete();
        Optional<String> found = Parallel.await(fault);
        if (found.isPresent()) {
            throw new IOException(found.get());
        }
    }

    private boolean matches(FileChannel channel) throws IOException {
        MessageDigest digest = Blob.newSha256();
        ByteBuffer buffer = ByteBuffer.allocate(1 << 18);
        while (true) {
            // Read before the size, so that the size is the last one when this is true.
            boolean last = written;
            long unread = channel.size() - DIGEST_BYTES - channel.position();
            if (unread > 0) {
                channel.read(buffer.clear().limit((int) Math.min(unread, buffer.capacity())));
                digest.update(buffer.flip());
            } else if (last) {
                return channel.position() > 0
                        && MessageDigest.isEqual(
                                digest.digest(),
                                Channels.newInputStream(channel).readNBytes(DIGEST_BYTES));
            } else {
                Parallel.sleep(PAUSE);
            }
        }
    }
}
