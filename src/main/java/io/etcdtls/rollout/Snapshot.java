package io.etcdtls.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.etcd.Api;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.host.Host;
import io.etcdtls.host.NativeCrypto;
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
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Streams a backup to the operator's machine and verifies it. It holds the user's secrets, so its mode is 0600. */
public final class Snapshot {

    private static final long SPARE_BYTES = 16L << 20;

    // The snapshot may share a disk with etcd, which needs room for its log at each restart.
    private static final long HOST_SPARE_BYTES = 256L << 20;

    // Below this, loading the native library and logging in again take longer than they save.
    private static final long BULK_BYTES = 4L << 20;

    private Snapshot() {}

    /** Returns the file, as HOST:PATH if it stays on a host. */
    static String take(Survey survey, ClusterHosts clusterHosts, SnapshotOrder order, String runId) {
        // A follower is asked, to spare the leader. It has just served a linearizable read, so it is up to date.
        Node node = survey.nodes().stream()
                .filter(candidate -> candidate.health().serving()
                        && candidate.health().membership().isPresent())
                .min(Comparator.comparing(candidate -> candidate.health().leader()))
                .orElseThrow(() -> Failure.refused("snapshot", "No member serves.", "Run etcdtls audit."));
        boolean v3 = node.has(Feature.GRPC);
        long bytes = node.health().databaseBytes();
        Duration limit = Duration.ofSeconds(v3 ? 60 + (bytes >> 18) : 1800);
        LiveMember member = clusterHosts.member(node.name());
        // An etcd 2 keeps all its data in memory, so its archive is small enough for any line.
        if (order.hostFolder().isEmpty() || !v3) {
            return bring(member, order, file(order.folder(), runId, v3), v3, bytes, limit)
                    .toString();
        }
        String file = file(Path.of(order.hostFolder()), runId, true).toString();
        try {
            HostSnapshot.save(member, file, bytes + HOST_SPARE_BYTES, limit);
            return node.location().host() + ":" + file;
        } catch (IOException e) {
            throw Failure.refused(
                    node.location().host() + ":" + file,
                    "The snapshot on " + node.name() + " failed: " + Failure.reason(e) + ".",
                    "Remove the cause; under RBAC it needs --user. Or remove snapshot-folder under hosts in the plan.");
        }
    }

    private static Path bring(
            LiveMember member, SnapshotOrder order, Path file, boolean v3, long bytes, Duration limit) {
        Path folder = order.folder();
        Path partial = file.resolveSibling(file.getFileName() + ".part");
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
                    if (v3 && bytes > BULK_BYTES) {
                        try (NativeCrypto unused = new NativeCrypto();
                                Host second = member.host().faster().orElse(null)) {
                            try (GrpcApi api = member.streamingApi(second == null ? member.host() : second)) {
                                stream(api, partial, channel, limit, order.watcher());
                            }
                        }
                    } else if (v3) {
                        // The connection that is open already spares two round trips, and a small stream holds nothing
                        // up.
                        member.call(api -> stream(api, partial, channel, limit, order.watcher()));
                    } else {
                        archive(member, channel, limit);
                    }
                }
                if (!v3) {
                    verifyArchive(partial);
                }
                return Files.move(partial, file);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw Failure.refused(
                    file.toString(),
                    "The snapshot from " + member.name() + " failed: " + Failure.reason(e) + ".",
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

    private static Path stream(Api api, Path file, FileChannel channel, Duration limit, SnapshotOrder.Watcher watcher)
            throws IOException {
        SnapshotChecksum checksum = new SnapshotChecksum(file);
        try {
            api.snapshot(
                    (part, remaining) -> {
                        while (part.hasRemaining()) {
                            channel.write(part);
                        }
                        long received = channel.position();
                        watcher.received(received, received + remaining);
                    },
                    limit);
        } finally {
            checksum.complete();
        }
        channel.force(true);
        checksum.require();
        return file;
    }

    /** etcd 2 has no snapshot call, so its data folder is archived. tar's status 1 only says that the log grew meanwhile. */
    private static void archive(LiveMember member, FileChannel channel, Duration limit) throws IOException {
        String data = member.runtime()
                .process()
                .orElseThrow()
                .hostPath(member.runtime().settings().dataFolder());
        try (Tunnel archive = member.host()
                .download(Script.of(
                        "(tar -C {} -czf - member; [ $? -le 1 ] && echo && echo complete) 2>/dev/null", data))) {
            Parallel.within(limit, () -> archive.getInputStream().transferTo(Channels.newOutputStream(channel)));
        }
        channel.force(true);
    }

    /** Reads back what reached the disk. */
    private static void verifyArchive(Path file) throws IOException {
        long size = Files.size(file);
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
    }
}
