package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Redaction;
import io.etcdtls.cluster.Version;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers, switches, durations and hosts as Go reads them. */
final class GoValues {
    private static final Pattern INTEGER = Pattern.compile(
            "([-+]?)(?:0[xX]((?:_?\\p{XDigit}){1,40})|0[bB]((?:_?[01]){1,70})|0[oO]?((?:_?[0-7]){1,40})|(0|[1-9](?:_?\\d){0,40}))");
    private static final int[] RADIX = {16, 2, 8, 10};
    private static final Pattern DURATION =
            Pattern.compile("[-+]?(0|((\\d{1,19}(\\.\\d*)?|\\.\\d+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h)){1,20})");
    private static final Pattern BRACKETS = Pattern.compile("\\[[^\\[\\]]*]");
    private static final int SHOWN = 60;

    private GoValues() {}

    static Optional<BigInteger> integer(String text) {
        Matcher number = INTEGER.matcher(text);
        for (int i = 0; number.matches() && i < RADIX.length; i++) {
            if (number.group(i + 2) != null) {
                return Optional.of(
                        new BigInteger(number.group(1) + number.group(i + 2).replace("_", ""), RADIX[i]));
            }
        }
        return Optional.empty();
    }

    static boolean isSwitch(String text) {
        return text.matches("[01tTfF]|true|True|TRUE|false|False|FALSE");
    }

    static boolean isDuration(String text) {
        return DURATION.matcher(text).matches();
    }

    /** In quotes, which show a stray space, and short. A carriage return is spelled out. */
    static String shown(String value) {
        String safe = Redaction.ofHostText(value.replace("\r", "\\r"));
        return "\"" + (safe.length() > SHOWN ? safe.substring(0, SHOWN) + "..." : safe) + "\"";
    }

    /** The first host in these URLs that has brackets which this release's Go refuses. */
    static Optional<String> refusedBrackets(String urls, Version version) {
        return BRACKETS.matcher(urls)
                .results()
                .map(MatchResult::group)
                .filter(host -> host.contains(":")
                        ? version.has(Feature.REFUSES_MAPPED_ADDRESSES)
                                && host.matches("(?i)\\[[0:]+:ffff:[^:]+(:[^:]+)?]")
                        : version.has(Feature.REFUSES_BRACKETS_WITHOUT_IPV6))
                .findFirst();
    }
}
