package io.etcdtls.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Url;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Every line that a story can say. */
final class Vocabulary {
    private static final Map<String, Event.Type> ANSWERS = Map.of(
            "succeeds", Event.Type.SUCCEEDED,
            "fails", Event.Type.FAILED,
            "gets no answer", Event.Type.UNKNOWN,
            "loses a race", Event.Type.REPEAT);
    private static final Map<String, Link.State> LINKS =
            Map.of("works", Link.State.WORKS, "fails", Link.State.FAILS, "cannot be probed", Link.State.UNKNOWN);

    private final Map<Pattern, Consumer<Matcher>> lines = new LinkedHashMap<>();
    private final Story story;

    Vocabulary(Story story) {
        this.story = story;
        settings();
        members();
        memberList();
        run();
    }

    /** These come first. Without them there are three voters, m1 leads, and the plan is that of a migration. */
    private void settings() {
        setting("(\\d) voters?", words -> story.cluster = new FakeCluster(Integer.parseInt(words.group(1))));
        setting("learner (m\\d)", words -> story.cluster.add(words.group(1)).learner = true);
        setting("plan (.+)", words -> story.plan = List.of(words.group(1).split(", ")));
        setting("with (.+)", words -> story.options.add(constant(Option.class, words.group(1))));
        line("tell looks", words -> story.tellsLooks = true);
    }

    private void members() {
        member("leads", (member, words) -> story.cluster.leader = member.name);
        member("starts", (member, words) -> member.start());
        member("stops", (member, words) -> member.stop(false));
        member("does not serve: (.+)", (member, words) -> member.problem = words.group(2));
        member("serves", (member, words) -> member.problem = "");
        member("lags by (\\d+)", (member, words) -> member.lag = Long.parseLong(words.group(2)));
        member("gives no index", (member, words) -> member.givesIndex = false);
        member("has a port fault: (.+)", (member, words) -> member.portFaults = List.of(words.group(2)));
        member("does not see (.+)", (member, words) -> member.unseen = List.of(words.group(2)));
        member("loses SSH", (member, words) -> member.reachable = false);
        member("regains SSH", (member, words) -> member.reachable = true);
        member("has its file edited", (member, words) -> member.files.put(Inputs.SETTINGS, "somebody's"));
        member(
                "gains the setting (.+)",
                (member, words) ->
                        member.foreignEdits = List.of(new ForeignEdit(words.group(2), "/etc/default/etcd:9")));
        member("loses that setting", (member, words) -> member.foreignEdits = List.of());
        member("has its settings overridden", (member, words) -> member.overridden = true);
        member(
                "-> (m\\d) (works|fails|cannot be probed)",
                (member, words) -> member.links.put(words.group(2), LINKS.get(words.group(3))));
        line("alarm (\\w+)", words -> story.cluster.alarms.add(words.group(1)));
    }

    private void memberList() {
        member("leaves", (member, words) -> member.listed = false);
        member("is promoted", (member, words) -> member.learner = false);
        member("is registered as (.+)", (member, words) -> member.registered = Url.parseList(words.group(2)));
        member("stops applying updates", (member, words) -> member.staleList = Optional.of(story.cluster.membership()));
        line("(m\\d) joins", words -> {
            story.machine();
            story.cluster.add(words.group(1));
        });
        line("the cluster is founded again", words -> {
            story.machine();
            story.cluster.id = "second";
        });
    }

    private void run() {
        line("(?:(\\d) times )?the next (\\S+) (" + String.join("|", ANSWERS.keySet()) + "), with (.+)", words -> {
            Story.Mishap mishap = new Story.Mishap(
                    words.group(2),
                    ANSWERS.get(words.group(3)),
                    constant(FakeCluster.Effect.class, words.group(4)),
                    " (" + words.group(3) + ", with " + words.group(4) + ")");
            story.mishaps.addAll(
                    Collections.nCopies(words.group(1) == null ? 1 : Integer.parseInt(words.group(1)), mishap));
        });
        line("run", words -> story.run(told -> false));
        line("(run|skip) through (.+)", words -> {
            assertThat(story.run(told -> told.contains(words.group(2))))
                    .as("whether the run got to \"%s\" in %s", words.group(2), story.told)
                    .isTrue();
            if (words.group(1).equals("skip")) {
                story.told.clear();
            }
        });
        line("a new process takes over", words -> story.record(Event.of(Event.Type.TAKEN_UP, "")));
        line("a new process surveys the cluster", words -> story.survey());
        line("the operator rolls back", words -> story.record(Event.of(Event.Type.ROLLING_BACK, "asked")));
        line("the journal is lost(, and the hosts say finished)?", words -> story.loseJournal(words.group(1) != null));
    }

    void say(String line) {
        for (var known : lines.entrySet()) {
            Matcher words = known.getKey().matcher(line);
            if (words.matches()) {
                known.getValue().accept(words);
                return;
            }
        }
        throw new IllegalArgumentException("Vocabulary has no such line: " + line);
    }

    private void line(String pattern, Consumer<Matcher> meaning) {
        lines.put(Pattern.compile(pattern), meaning);
    }

    private void setting(String pattern, Consumer<Matcher> meaning) {
        line(pattern, words -> {
            assertThat(story.begun())
                    .as("whether \"%s\" comes too late", words.group())
                    .isFalse();
            meaning.accept(words);
        });
    }

    /** The run is fixed first, so that what befalls a member is news to it. */
    private void member(String pattern, BiConsumer<FakeMember, Matcher> meaning) {
        line("(m\\d) " + pattern, words -> {
            story.machine();
            meaning.accept(story.cluster.member(words.group(1)), words);
        });
    }

    private static <E extends Enum<E>> E constant(Class<E> type, String words) {
        return Enum.valueOf(type, words.toUpperCase(Locale.ROOT).replaceAll("[ -]", "_"));
    }
}
