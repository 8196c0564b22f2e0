package io.etcdtls.cluster;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An etcd or Go release.
 *
 * @param exact false for one that is given as "3.5", which stands for any of its patches
 */
public record Version(int major, int minor, int patch, boolean exact) implements Comparable<Version> {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})(?:\\.(\\d{1,4}))?");

    private static final Comparator<Version> ORDER = Comparator.comparingInt(Version::major)
            .thenComparingInt(Version::minor)
            .thenComparingInt(Version::patch);
    // The tables of features and settings are asked thousands of times in one audit, so each entry is parsed once.
    private static final Map<String, List<Range>> RANGES = new ConcurrentHashMap<>();

    private record Range(Version from, Optional<Version> before) {}

    public Version(int major, int minor, int patch) {
        this(major, minor, patch, true);
    }

    /** The first version number in the text, such as "v3.5.16" or "go1.22". */
    public static Optional<Version> find(String text) {
        Matcher numbers = NUMBERS.matcher(text);
        if (!numbers.find()) {
            return Optional.empty();
        }
        int patch = numbers.group(3) == null ? 0 : Integer.parseInt(numbers.group(3));
        return Optional.of(new Version(
                Integer.parseInt(numbers.group(1)),
                Integer.parseInt(numbers.group(2)),
                patch,
                numbers.group(3) != null));
    }

    public boolean atLeast(int otherMajor, int otherMinor) {
        return compareTo(new Version(otherMajor, otherMinor, 0)) >= 0;
    }

    public boolean has(Feature feature) {
        return feature.presentIn(this);
    }

    /** Each range is "from-before" or "from-", with spaces or commas between them. */
    public boolean within(String ranges) {
        for (Range range : RANGES.computeIfAbsent(ranges, Version::ranges)) {
            if (compareTo(range.from) >= 0 && (range.before.isEmpty() || compareTo(range.before.get()) < 0)) {
                return true;
            }
        }
        return false;
    }

    private static List<Range> ranges(String text) {
        return Arrays.stream(text.split("[ ,]"))
                .map(range -> range.split("-", -1))
                .flatMap(ends -> find(ends[0]).map(from -> new Range(from, find(ends[1]))).stream())
                .toList();
    }

    /** Where the patch is not known, the last one, which has every setting that an earlier one has. */
    public Version latest() {
        return exact ? this : new Version(major, minor, Integer.MAX_VALUE, false);
    }

    /** As it was given. */
    public String label() {
        return exact ? toString() : major + "." + minor;
    }

    @Override
    public int compareTo(Version other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}
