package io.etcdtls.survey;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Packet filters that match only on proof of a scheme. They work in the middle of a connection too, which is how one
 * that was opened long ago is told. A packet that proves nothing matches neither.
 *
 * @param payload where the packet's payload starts, as an index that is still open
 * @param length the payload's length
 */
record SchemeFilter(String family, String payload, String length) {
    // libpcap cannot index TCP under IPv6, so there the header is found by hand.
    private static final List<SchemeFilter> FAMILIES = List.of(
            new SchemeFilter("ip", "tcp[((tcp[12]&0xf0)>>2)", "(ip[2:2]-((ip[0]&0xf)<<2)-((tcp[12]&0xf0)>>2))"),
            new SchemeFilter("ip6 and ip6[6]=6", "ip6[40+((ip6[52]&0xf0)>>2)", "(ip6[4:2]-((ip6[52]&0xf0)>>2))"));

    static String tls(Collection<Integer> ports) {
        return on(ports, SchemeFilter::tls);
    }

    static String plaintext(Collection<Integer> ports) {
        return on(ports, SchemeFilter::plaintext);
    }

    private static String on(Collection<Integer> ports, Function<SchemeFilter, String> proof) {
        return any(ports.stream().map(port -> "tcp port " + port)) + " and "
                + any(FAMILIES.stream().map(family -> family.family + " and " + proof.apply(family)));
    }

    /** Exactly one record of data, or a ClientHello. Not an alert, which is also how a plaintext client is turned away. */
    private String tls() {
        return any(Stream.of(
                at(0, 2) + "=0x1703 and " + at(2, 1) + "=3 and " + at(3, 2) + "+5=" + length,
                at(0, 2) + "=0x1603 and " + at(2, 1) + "<=3 and " + at(5, 1) + "=1 and " + at(9, 2) + "=0x0303"));
    }

    /** Reading past a packet's end fails the whole filter, so the shortest proofs come first. */
    private String plaintext() {
        Stream<String> words = Stream.of("GET ", "POST", "PUT ", "HEAD", "DELE", "PRI ", "HTTP")
                .map(word -> text(0, word));
        // A watch through the JSON gateway sends chunks: a length of two to four digits, a line break, then JSON.
        Stream<String> chunks = Stream.of(2, 3, 4).map(digits -> text(digits, "\r\n{\""));
        // An HTTP/2 frame: a length that fits, a known type, known flags and a clear reserved bit.
        String frame = at(0, 1) + "=0 and " + at(3, 1) + "<=9 and " + at(4, 1) + "&0xd2=0 and " + at(5, 1)
                + "<0x80 and " + at(1, 2) + "+9<=" + length;
        return any(Stream.of(words, chunks, Stream.of(frame)).flatMap(some -> some));
    }

    private String text(int offset, String four) {
        return at(offset, 4) + "=0x" + HexFormat.of().formatHex(four.getBytes(UTF_8));
    }

    private String at(int offset, int bytes) {
        return payload + "+" + offset + ":" + bytes + "]";
    }

    private static String any(Stream<String> choices) {
        return choices.collect(Collectors.joining(") or (", "((", "))"));
    }
}
