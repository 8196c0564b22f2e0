package io.etcdtls.cli;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Collects the texts in which the product and its manual may name a command. */
final class PrintedCommands {
    /** Stands for a part of a message that is known only when it is printed. */
    static final String UNKNOWN = "UNKNOWN";

    /** @param code whether it is set as code, so that no word of it is prose */
    record Text(String where, String words, boolean code) {}

    private static final Pattern SPAN = Pattern.compile("`([^`]+)`");

    private PrintedCommands() {}

    /** The lines of a page's code blocks, its code spans, and the prose between them. */
    static List<Text> inPage(String name, String page) {
        List<Text> texts = new ArrayList<>();
        String[] parts = page.split("(?m)^ *```.*$", -1);
        for (int part = 0; part < parts.length; part++) {
            if (part % 2 == 1) {
                // A block may be a session, in which only the lines after a prompt are commands.
                boolean session = parts[part].contains("\n$ ");
                parts[part]
                        .replace("\\\n", " ")
                        .lines()
                        .forEach(line -> texts.add(
                                new Text(name, line, line.matches(session ? "\\$ .*" : " *(sudo |\\./)?etcdtls .*"))));
            } else {
                Matcher spans = SPAN.matcher(parts[part].replace('\n', ' '));
                spans.results().forEach(span -> texts.add(new Text(name, span.group(1), true)));
                texts.add(new Text(name, spans.replaceAll(UNKNOWN), false));
            }
        }
        return texts;
    }

    /** Every string of the sources, help footers included, joined as the code joins it. */
    static List<Text> inSources(List<Path> files) throws IOException {
        List<Text> texts = new ArrayList<>();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask) compiler.getTask(
                    null, manager, null, List.of("-proc:none"), null, manager.getJavaFileObjectsFromPaths(files));
            for (CompilationUnitTree unit : task.parse()) {
                new TreeScanner<Void, Void>() {
                    @Override
                    public Void scan(Tree tree, Void unused) {
                        if (tree != null
                                && (tree.getKind() == Tree.Kind.PLUS || tree.getKind() == Tree.Kind.STRING_LITERAL)) {
                            readings(tree, part -> super.scan(part, null))
                                    .forEach(words -> words.lines()
                                            .forEach(line -> texts.add(new Text(
                                                    unit.getSourceFile().getName(), line, false))));
                            return null;
                        }
                        return super.scan(tree, null);
                    }
                }.scan(unit, null);
            }
        }
        return texts;
    }

    /** One for each choice of the conditions in it. Other parts are filled in, and searched for strings of their own. */
    private static List<String> readings(Tree tree, Consumer<Tree> search) {
        if (tree instanceof LiteralTree literal) {
            return List.of(String.valueOf(literal.getValue()));
        }
        if (tree instanceof ParenthesizedTree inner) {
            return readings(inner.getExpression(), search);
        }
        if (tree instanceof ConditionalExpressionTree choice) {
            return Stream.of(choice.getTrueExpression(), choice.getFalseExpression())
                    .flatMap(branch -> readings(branch, search).stream())
                    .toList();
        }
        if (tree instanceof BinaryTree sum && tree.getKind() == Tree.Kind.PLUS) {
            List<String> ends = readings(sum.getRightOperand(), search);
            return readings(sum.getLeftOperand(), search).stream()
                    .flatMap(start -> ends.stream().map(start::concat))
                    .toList();
        }
        search.accept(tree);
        String source = tree.toString();
        return List.of(source.endsWith(".options()") ? "-f PLAN" : source.endsWith(".option()") ? "--host H" : UNKNOWN);
    }

    static List<Path> files(String folder, String ending) throws IOException {
        try (Stream<Path> all = Files.walk(Path.of(folder))) {
            return all.filter(
                            file -> Files.isRegularFile(file) && file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        }
    }
}
