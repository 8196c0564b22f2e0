package io.etcdtls.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.function.Predicate;

/**
 * A kind of file that we write on the operator's machine. It may take the place only of a file of the same kind, since
 * a slip of the hand must not cost a key or a plan.
 *
 * @param name such as "a report"
 * @param recognises whether a text is of this kind; it gets no more than the start of a large file
 */
public record OutputKind(String name, Predicate<String> recognises) {
    /** Writes nothing, so that a command can refuse before it has changed anything. A link is judged by its target. */
    public void requireRoomAt(Path file) {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!Files.isRegularFile(file)) {
            throw inTheWay(file, "it is a folder, a device, a pipe or a broken link");
        }
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(LocalFiles.MAX_BYTES + 1), UTF_8);
            // An empty file, such as mktemp makes, holds nothing to lose.
            if (!start.isEmpty() && !recognises.test(start)) {
                throw inTheWay(file, "it holds something else");
            }
        } catch (IOException e) {
            throw inTheWay(file, "it cannot be read: " + Failure.reason(e));
        }
    }

    /** Looks again, since the file may have appeared while the command ran. */
    public void write(Path file, String text, boolean secret) {
        requireRoomAt(file);
        LocalFiles.write(file, text, secret);
    }

    private Failure inTheWay(Path file, String reason) {
        return Failure.invalid(
                file.toString(),
                "Writing " + name + " would overwrite this, and " + reason + ".",
                "Move it aside, or choose another place.");
    }
}
