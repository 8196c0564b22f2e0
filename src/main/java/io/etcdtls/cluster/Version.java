package io.etcdtls.cluster;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An etcd or Go release.
 *
 * @param exact false for one that is given as "3.5", which stands for any of its patches
 */
public record Version(int major, int minor, int patch, boolean exact) implements Comparable<Version> {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})(?:\\.(\\d{1,4}))?");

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
        for (String range : ranges.replace(',', ' ').split(" ")) {
            String[] ends = range.split("-", -1);
            if (find(ends[0]).filter(from -> compareTo(from) >= 0).isPresent()
                    && find(ends[1]).filter(end -> compareTo(end) >= 0).isEmpty()) {
                return true;
            }
        }
        return false;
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
        return Comparator.comparingInt(Version::major)
                .thenComparingInt(Version::minor)
                .thenComparingInt(Version::patch)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}
