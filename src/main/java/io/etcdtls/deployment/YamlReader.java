package io.etcdtls.deployment;

import io.etcdtls.cluster.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Turns SnakeYAML's nodes into {@link Yaml} values. No object is built from a tag, and no alias is expanded. */
final class YamlReader {
    private final Composer composer;
    private final IdentityHashMap<Node, Yaml> read = new IdentityHashMap<>();
    // An alias is its anchor's node, and an edit needs the alias's own place. They are kept in the text's order.
    private final Deque<Event> aliases = new ArrayDeque<>();
    // SnakeYAML counts code points, and a String counts two for some of them. This turns the one into the other.
    private final int[] offsets;
    private int lastLine = 1;

    YamlReader(String text) {
        offsets = IntStream.rangeClosed(0, text.length())
                .filter(at -> at == 0 || text.codePointAt(at - 1) <= Character.MAX_VALUE)
                .toArray();
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(Yaml.MAX_DEPTH);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setTagInspector(tag -> true);
        composer = new Composer(
                new ParserImpl(new StreamReader(text), options) {
                    @Override
                    public Event getEvent() {
                        Event event = super.getEvent();
                        lastLine = event.getStartMark().getLine() + 1;
                        if (event instanceof AliasEvent) {
                            aliases.add(event);
                        }
                        return event;
                    }
                },
                new Resolver(),
                options);
    }

    List<Yaml> documents() throws Yaml.Malformed {
        List<Node> nodes = new ArrayList<>();
        try {
            while (composer.checkNode()) {
                nodes.add(composer.getNode());
            }
        } catch (MarkedYAMLException e) {
            // The whole message quotes the file, which may hold a secret.
            throw new Yaml.Malformed(
                    e.getProblemMark() == null ? lastLine : e.getProblemMark().getLine() + 1,
                    String.valueOf(e.getProblem()));
        } catch (RuntimeException e) {
            String reason = Failure.reason(e).lines().findFirst().orElse("unreadable");
            throw new Yaml.Malformed(
                    lastLine,
                    reason.startsWith("Nesting Depth")
                            ? "it nests deeper than the limit of " + Yaml.MAX_DEPTH + " levels"
                            : reason);
        }
        return values(nodes);
    }

    private List<Yaml> values(List<Node> nodes) throws Yaml.Malformed {
        List<Yaml> values = new ArrayList<>();
        for (Node node : nodes) {
            values.add(value(node, line(node)));
        }
        return List.copyOf(values);
    }

    private int line(Node node) {
        return (read.containsKey(node) ? aliases.element().getStartMark() : node.getStartMark()).getLine() + 1;
    }

    private Yaml value(Node node, int line) throws Yaml.Malformed {
        Yaml anchored = read.get(node);
        if (anchored != null) {
            Event alias = aliases.remove();
            return new Yaml(
                    anchored.kind(),
                    anchored.text(),
                    anchored.quoted(),
                    anchored.fields(),
                    anchored.items(),
                    line,
                    offsets[alias.getStartMark().getIndex()],
                    offsets[alias.getEndMark().getIndex()],
                    List.of());
        }
        if (node.isTwoStepsConstruction()) {
            throw new Yaml.Malformed(line, "a value holds an alias of itself");
        }
        int start = offsets[node.getStartMark().getIndex()];
        int end = offsets[node.getEndMark().getIndex()];
        Yaml value;
        if (node instanceof MappingNode mapping) {
            value = mapping(mapping, line);
        } else if (node instanceof SequenceNode list) {
            List<Yaml> items = values(list.getValue());
            int last = items.isEmpty() ? end : items.get(items.size() - 1).end();
            value = new Yaml(Yaml.Kind.LIST, "", false, Map.of(), items, line, start, last, List.of());
        } else {
            Yaml.Kind kind = node.getTag().equals(Tag.NULL) ? Yaml.Kind.NULL : Yaml.Kind.SCALAR;
            ScalarNode scalar = (ScalarNode) node;
            String text = kind == Yaml.Kind.NULL ? "" : scalar.getValue();
            value = new Yaml(kind, text, !scalar.isPlain(), Map.of(), List.of(), line, start, end, List.of());
        }
        read.put(node, value);
        return value;
    }

    /** It ends with its last value. SnakeYAML's own end lies past the comments that belong to the next key. */
    private Yaml mapping(MappingNode mapping, int line) throws Yaml.Malformed {
        Map<String, Yaml> fields = new LinkedHashMap<>();
        List<String> repeated = new ArrayList<>();
        int end = offsets[mapping.getEndMark().getIndex()];
        for (NodeTuple field : mapping.getValue()) {
            int keyLine = value(field.getKeyNode(), line(field.getKeyNode())).line();
            if (!(field.getKeyNode() instanceof ScalarNode key)) {
                throw new Yaml.Malformed(keyLine, "a key is a list or a mapping");
            }
            Yaml value = value(field.getValueNode(), keyLine);
            end = value.end();
            if (key.getTag().equals(Tag.MERGE)) {
                value.fields().forEach(fields::putIfAbsent);
            } else if (fields.put(key.getValue(), value) != null) {
                repeated.add(key.getValue());
            }
        }
        return new Yaml(
                Yaml.Kind.MAPPING,
                "",
                false,
                Collections.unmodifiableMap(fields),
                List.of(),
                line,
                offsets[mapping.getStartMark().getIndex()],
                end,
                List.copyOf(repeated));
    }
}
