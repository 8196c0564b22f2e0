package io.etcdtls.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Replays the stories in src/test/resources/transcripts. "==" starts a story, "#" a comment, and an indented line is
 * what the machine must answer. Any other line is in {@link Vocabulary}.
 */
class TranscriptTest {
    private static final Path FOLDER = Path.of("src/test/resources/transcripts");
    private static final String ANSWER = "    ";

    @TestFactory
    List<DynamicNode> transcripts() throws IOException {
        List<DynamicNode> files = new ArrayList<>();
        try (Stream<Path> listed = Files.list(FOLDER)) {
            for (Path file : listed.sorted().toList()) {
                if (Boolean.getBoolean("transcripts.rewrite")) {
                    Files.writeString(
                            file, stories(file).map(TranscriptTest::replay).collect(Collectors.joining()));
                }
                files.add(DynamicContainer.dynamicContainer(
                        file.getFileName().toString(), stories(file).map(story -> test(file, story))));
            }
        }
        assertThat(files).isNotEmpty();
        return files;
    }

    private static Stream<String> stories(Path file) throws IOException {
        return Stream.of(Files.readString(file).split("(?m)^(?=== )"));
    }

    private static DynamicTest test(Path file, String story) {
        String title = story.lines().findFirst().orElseThrow();
        return DynamicTest.dynamicTest(title, () -> {
            assertThat(story).as("%s %s", file, title).startsWith("== ").contains("\n" + ANSWER);
            assertThat(replay(story)).as("%s %s", file, title).isEqualToNormalizingNewlines(story);
        });
    }

    /** The same text, with the answers that the machine gives today. */
    static String replay(String text) {
        Story story = new Story();
        Vocabulary vocabulary = new Vocabulary(story);
        StringBuilder replayed = new StringBuilder();
        text.lines().filter(line -> !line.startsWith(ANSWER)).forEach(line -> {
            replayed.append(line).append('\n');
            if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith("== ")) {
                vocabulary.say(line);
                story.told.forEach(told -> replayed.append(ANSWER).append(told).append('\n'));
                story.told.clear();
            }
        });
        assertThat(story.mishaps)
                .as("mishaps that never came about in%n%s", replayed)
                .isEmpty();
        return replayed.toString();
    }
}
