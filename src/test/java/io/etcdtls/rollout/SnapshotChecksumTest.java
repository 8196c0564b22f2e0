package io.etcdtls.rollout;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Blob;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotChecksumTest {
    @TempDir
    Path folder;

    private static byte[] snapshot(int size) {
        byte[] database = new byte[size];
        new SplittableRandom(size).nextBytes(database);
        return ByteBuffer.allocate(size + 32)
                .put(database)
                .put(Blob.newSha256().digest(database))
                .array();
    }

    /** Writes in uneven parts while the check is already reading. */
    private SnapshotChecksum written(byte[] content) throws IOException {
        Path file = Files.createTempFile(folder, "snapshot", ".db");
        SnapshotChecksum checksum = new SnapshotChecksum(file);
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int at = 0; at < content.length; at += 7001) {
                out.write(content, at, Math.min(7001, content.length - at));
            }
        }
        return checksum;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4096, 1 << 18, 3_000_001})
    void onlyAWholeSnapshotPasses(int size) throws IOException {
        byte[] sound = snapshot(size);
        byte[] flipped = sound.clone();
        flipped[size / 2] ^= 1;

        assertThatCode(written(sound)::require).doesNotThrowAnyException();
        for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, sound.length - 1), snapshot(0), new byte[0])) {
            assertThatThrownBy(written(damaged)::require).hasMessage("its checksum does not match");
        }
    }
}
