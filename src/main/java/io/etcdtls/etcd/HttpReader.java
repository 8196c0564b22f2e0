package io.etcdtls.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one HTTP answer by its stated length. Waiting for the end of the stream would not do: sshd reports it late. */
final class HttpReader {
    private static final int MAX_BYTES = 8 << 20;
    private static final Pattern STATUS = Pattern.compile("HTTP/1\\.\\d (\\d{3})");

    private HttpReader() {}

    static Endpoint.Response read(InputStream stream) throws IOException {
        InputStream in = new BufferedInputStream(stream);
        // A TLS listener answers plain HTTP with an alert, which has no line end.
        in.mark(1);
        if (in.read() != 'H') {
            throw new IOException("the connection was closed with no HTTP answer");
        }
        in.reset();
        Matcher status = STATUS.matcher(line(in));
        if (!status.lookingAt()) {
            throw new IOException("the answer is not HTTP");
        }
        Map<String, String> headers = new HashMap<>();
        for (String line = line(in); !line.isEmpty() && headers.size() < 200; line = line(in)) {
            String[] header = line.split(": ?", 2);
            headers.put(header[0].toLowerCase(Locale.ROOT), header[header.length - 1]);
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        if (headers.containsKey("transfer-encoding")) {
            for (int size = length(line(in), 16); size > 0 && body.size() < MAX_BYTES; size = length(line(in), 16)) {
                body.write(in.readNBytes(size));
                line(in);
            }
        } else {
            body.write(in.readNBytes(length(headers.getOrDefault("content-length", "0"), 10)));
        }
        return new Endpoint.Response(Integer.parseInt(status.group(1)), headers, body.toString(UTF_8));
    }

    private static int length(String text, int radix) throws IOException {
        try {
            return Math.min(MAX_BYTES, Math.max(0, Integer.parseInt(text.strip(), radix)));
        } catch (NumberFormatException e) {
            throw new IOException("the answer has a malformed length");
        }
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.length() > MAX_BYTES) {
                throw new IOException("the answer was cut short");
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
