package io.etcdtls.cluster;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as operators write them: 500ms, 10s, 1m30s, 30d. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("(\\d{1,7}(?:\\.\\d{1,6})?) ?(ms|s|m|h|d)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Durations() {}

    public static Duration parse(String text) {
        String wanted = text.strip().equals("0") ? "0s" : text.strip().toLowerCase(Locale.ROOT);
        Matcher part = PART.matcher(wanted);
        long millis = 0;
        int end = 0;
        while (part.find() && part.start() == end) {
            millis += Math.round(Double.parseDouble(part.group(1)) * MILLIS.getOrDefault(part.group(2), 0L));
            end = part.end();
        }
        if (end == 0 || end != wanted.length()) {
            throw new IllegalArgumentException("\"" + text + "\" is not a duration such as 500ms, 10s, 5m or 30d");
        }
        return Duration.ofMillis(millis);
    }

    public static String format(Duration duration) {
        return duration.toMillis() % 1000 == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }
}
