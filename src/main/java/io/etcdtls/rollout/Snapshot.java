package io.etcdtls.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.host.Tunnel;
import io.etcdtls.survey.ClusterHosts;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Streams a backup to the operator's machine and verifies it. It holds the user's secrets, so its mode is 0600. */
public final class Snapshot {
    private static final int DIGEST_BYTES = 32;
    private static final long SPARE_BYTES = 16L << 20;

    private Snapshot() {}

    public static Path take(Survey survey, ClusterHosts clusterHosts, Path folder, String runId) {
        // A follower, to spare the leader. It has just served a linearizable read, so it is up to date.
        Node node = survey.nodes().stream()
                .filter(candidate -> candidate.health().serving()
                        && candidate.health().membership().isPresent())
                .min(Comparator.comparing(candidate -> candidate.health().leader()))
                .orElseThrow(() -> Failure.refused("snapshot", "No member serves.", "Run etcdtls audit."));
        boolean v3 = node.has(Feature.GRPC);
        Path file = file(folder, runId, v3);
        Path partial = file.resolveSibling(file.getFileName() + ".part");
        long bytes = node.health().databaseBytes();
        try {
            GitIgnore.snapshots(folder);
        } catch (Failure failure) {
            // Like any other snapshot that cannot be written, this is a refusal.
            throw Failure.refused(failure.where(), failure.problem(), failure.remedy());
        }
        try {
            long free = Files.getFileStore(Files.createDirectories(folder.toAbsolutePath()))
                    .getUsableSpace();
            if (free < bytes + SPARE_BYTES) {
                throw new IOException(
                        "it needs " + ((bytes + SPARE_BYTES) >> 20) + " MB, and " + (free >> 20) + " MB are free");
            }
            try {
                try (FileChannel channel = FileChannel.open(
                        partial,
                        Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
                    download(
                            clusterHosts.member(node.name()),
                            v3,
                            Channels.newOutputStream(channel),
                            Duration.ofSeconds(v3 ? 60 + (bytes >> 18) : 1800));
                    channel.force(true);
                }
                verify(partial, v3);
                return Files.move(partial, file);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw Failure.refused(
                    file.toString(),
                    "The snapshot from " + node.name() + " failed: " + Failure.reason(e) + ".",
                    "Remove the cause, or set snapshot-folder in the plan.");
        }
    }

    /** The snapshot that a run took, if it is still there. */
    public static Optional<Path> of(Path folder, String runId) {
        return Stream.of(true, false)
                .map(v3 -> file(folder, runId, v3))
                .filter(Files::exists)
                .findFirst();
    }

    private static Path file(Path folder, String runId, boolean v3) {
        return folder.resolve("snapshot-" + runId + (v3 ? ".db" : ".tar.gz"));
    }

    /** etcd 2 has no snapshot call, so its data folder is archived. tar's status 1 only says that the log grew meanwhile. */
    private static void download(LiveMember member, boolean v3, OutputStream out, Duration limit) throws IOException {
        if (v3) {
            try (GrpcApi api = member.streamingApi()) {
                api.snapshot(out, limit);
            }
            return;
        }
        String data = member.runtime()
                .process()
                .orElseThrow()
                .hostPath(member.runtime().settings().dataFolder());
        try (Tunnel archive = member.host()
                .download(Script.of(
                        "(tar -C {} -czf - member; [ $? -le 1 ] && echo && echo complete) 2>/dev/null", data))) {
            Parallel.within(limit, () -> archive.getInputStream().transferTo(out));
        }
    }

    /** Reads back what reached the disk. */
    static void verify(Path file, boolean v3) throws IOException {
        long size = Files.size(file);
        if (!v3) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                ByteBuffer end = ByteBuffer.allocate("\ncomplete\n".length());
                if (size <= end.capacity()
                        || channel.read(end, size - end.capacity()) < 0
                        || !new String(end.array(), UTF_8).equals("\ncomplete\n")) {
                    throw new IOException("tar could not read the data folder");
                }
                channel.truncate(size - end.capacity());
            }
            try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
                in.transferTo(OutputStream.nullOutputStream());
            }
            return;
        }
        MessageDigest digest = Blob.newSha256();
        try (InputStream in = Files.newInputStream(file)) {
            byte[] buffer = new byte[1 << 16];
            for (long left = size - DIGEST_BYTES; left > 0; left -= buffer.length) {
                digest.update(buffer, 0, in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length)));
            }
            if (size <= DIGEST_BYTES || !MessageDigest.isEqual(digest.digest(), in.readNBytes(DIGEST_BYTES))) {
                throw new IOException("its checksum does not match");
            }
        }
    }
}
