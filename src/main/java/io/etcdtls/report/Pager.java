package io.etcdtls.report;

import java.util.List;
import java.util.function.Consumer;

/** Shows a view so that none of it, and nothing above it, scrolls off the terminal unread. */
public record Pager(Screen screen, Dialogue dialogue) {
    /** It leaves a row for the question that follows. */
    public void show(Consumer<Screen> view) {
        List<String> lines = screen.collect(view);
        int room = dialogue.height() - 1;
        int rows = lines.stream().mapToInt(Screen::rows).sum();
        // What fits a screen of its own is not cut in two.
        if (rows > 0 && rows <= room && Screen.unreadRows() + rows > room) {
            dialogue.more("Press Enter to go on:");
        }
        for (int shown = 0; shown < lines.size(); shown++) {
            String line = lines.get(shown);
            if (Screen.unreadRows() > 0
                    && Screen.unreadRows() + Screen.rows(line) > room
                    && !dialogue.more(
                            Words.count(lines.size() - shown, "more line") + ". Enter shows them, q skips them:")) {
                return;
            }
            screen.rendered(line);
        }
    }
}
