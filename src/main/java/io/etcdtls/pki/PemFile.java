package io.etcdtls.pki;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file that should hold certificates or a key. Reading never fails: what is wrong with it is part of the value. */
public final class PemFile {
    // Go takes a BEGIN or an END only on a line of its own, and only a line feed ends a line.
    private static final Pattern BEGIN = Pattern.compile("(?md)^-----BEGIN ([A-Z0-9 #]+)-----[ \\t]*\\r?$");
    private static final Pattern END = Pattern.compile("(?md)^-----END (.*)");
    private static final String MISPLACED_END =
            "its END does not stand whole on a line of its own, as when files with no last newline are joined, so Go skips the block";
    private static final int MAX_CERTIFICATES = 1000;
    static final String ENCRYPTED_KEY = "ENCRYPTED PRIVATE KEY";

    private final String where;
    private final List<Certificate> certificates = new ArrayList<>();
    private final List<String> otherBlocks = new ArrayList<>();
    private @Nullable Key key;
    private @Nullable Blob encryptedKey;
    private String certificateProblem = "";
    private String keyProblem = "";
    private boolean present = true;
    private boolean seen = true;

    private PemFile(String where) {
        this.where = where;
    }

    /** A file that etcd reads itself, so Go's strictness applies. */
    public static PemFile onHost(String where, Blob content) {
        PemFile file = new PemFile(where);
        file.parse(content.text(), content.bytes());
        return file;
    }

    /** A file of the operator's. It is re-encoded on its way to a host, so an editor's habits do no harm. */
    public static PemFile local(Path path) {
        try {
            Blob content = LocalFiles.read(path);
            PemFile file = new PemFile(path.toString());
            file.parse(
                    LocalFiles.text(content)
                            .replace("\uFEFF", "")
                            .replaceAll("-----END [A-Z0-9 #]+-----", "\n$0\n")
                            .lines()
                            .map(String::strip)
                            .collect(joining("\n")),
                    content.bytes());
            file.otherBlocks.clear();
            return file;
        } catch (IOException e) {
            return unreadable(path.toString(), Failure.reason(e));
        }
    }

    public static PemFile of(String where, String pem) {
        return onHost(where, Blob.of(pem));
    }

    /** A file that would hold just these, of which there is at least one. */
    public static PemFile of(String where, List<Certificate> certificates) {
        PemFile file = new PemFile(where);
        file.certificates.addAll(certificates);
        file.keyProblem = "it holds a certificate and no private key";
        return file;
    }

    public static PemFile unreadable(String where, String reason) {
        PemFile file = new PemFile(where);
        file.present = false;
        file.certificateProblem = reason;
        file.keyProblem = reason;
        return file;
    }

    /** A file that we may not read, which says nothing against it. */
    public static PemFile unseen(String where) {
        PemFile file = unreadable(where, "only root may read it");
        file.seen = false;
        return file;
    }

    public boolean seen() {
        return seen;
    }

    /** For the system's store, in which Go skips what it cannot read. */
    public List<Certificate> soundCertificates() {
        return List.copyOf(certificates);
    }

    static String encode(String label, byte[] der) {
        return "-----BEGIN " + label + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der) + "\n-----END " + label + "-----\n";
    }

    private void parse(String text, byte[] raw) {
        Matcher begin = BEGIN.matcher(text);
        Matcher end = END.matcher(text);
        int position = 0;
        String skipped = "";
        while (certificates.size() + otherBlocks.size() < MAX_CERTIFICATES && begin.find(position)) {
            if (!end.find(begin.end())) {
                skipped = text.indexOf("-----END ", begin.end()) < 0 ? "its PEM block is cut short" : MISPLACED_END;
                break;
            }
            if (end.group(1).matches(begin.group(1) + "-----[ \\t]*\\r?")) {
                read(begin.group(1), text.substring(begin.end(), end.start()));
            } else {
                skipped = MISPLACED_END;
            }
            position = end.end();
        }
        if (certificates.isEmpty() && certificateProblem.isEmpty()) {
            certificateProblem = skipped;
        }
        if (key == null && keyProblem.isEmpty()) {
            keyProblem = skipped;
        }
        if (certificates.size() + otherBlocks.size() >= MAX_CERTIFICATES) {
            certificateProblem = "it reaches the limit of " + MAX_CERTIFICATES + " PEM blocks";
        }
        String instead = position == 0
                ? describeForeign(text, raw)
                : certificates.isEmpty()
                        ? "it holds a " + String.join(" and a ", otherBlocks)
                        : "it holds a certificate";
        if (certificates.isEmpty() && certificateProblem.isEmpty()) {
            certificateProblem = position == 0 ? instead : instead + " and no certificate";
        }
        if (key == null && keyProblem.isEmpty()) {
            keyProblem = position == 0 ? instead : instead + " and no private key";
        }
    }

    private void read(String label, String body) {
        boolean certificate = label.equals("CERTIFICATE");
        if (!certificate) {
            otherBlocks.add(label);
        }
        try {
            if (certificate) {
                certificates.add(Certificate.of(decode(body)));
            } else if (label.startsWith("ENCRYPTED") || body.contains("ENCRYPTED")) {
                encryptedKey = label.equals(ENCRYPTED_KEY) ? Blob.of(decode(body)) : null;
                keyProblem =
                        "it is encrypted, and etcd cannot ask for a passphrase (openssl pkey -in FILE decrypts it)";
            } else if (label.endsWith("PRIVATE KEY") && key == null) {
                key = Key.parse(decode(body));
            }
        } catch (IOException e) {
            if (certificate) {
                certificateProblem = "a certificate in it is damaged (" + Failure.reason(e) + ")";
            } else {
                keyProblem = Failure.reason(e);
            }
        }
    }

    private static byte[] decode(String body) throws IOException {
        try {
            String digits = CharMatcher.anyOf(" \t\r\n").removeFrom(body);
            // Java would do without the padding, and Go does not.
            if (digits.length() % 4 != 0) {
                throw new IOException("it is not valid base64");
            }
            return Base64.getDecoder().decode(digits);
        } catch (IllegalArgumentException e) {
            throw new IOException("it is not valid base64");
        }
    }

    private static String describeForeign(String text, byte[] raw) {
        if (raw.length > 4 && raw[0] == 0x30 && !text.contains("-----BEGIN")) {
            // PKCS#12 opens with version 3, then a PKCS#7 content type.
            boolean pkcs12 = HexFormat.of()
                    .formatHex(raw, 0, Math.min(raw.length, 32))
                    .matches(".{4,12}02010330.*2a864886f70d0107.*");
            return pkcs12
                    ? "it is PKCS#12, not PEM (openssl pkcs12 -nodes -in FILE converts it)"
                    : "it is DER, not PEM (openssl x509 or openssl pkey with -inform der converts it)";
        }
        if (text.contains("-----BEGIN")) {
            return "its BEGIN line has a byte order mark or other text beside it, or no line feed after it, so Go skips the block";
        }
        return text.isBlank() ? "it is empty" : "it holds no PEM block";
    }

    public String where() {
        return where;
    }

    public boolean present() {
        return present;
    }

    public List<Certificate> certificates() {
        return certificateProblem.isEmpty() ? List.copyOf(certificates) : List.of();
    }

    public Optional<Key> key() {
        return Optional.ofNullable(key);
    }

    /** Encrypted PKCS#8, in a file that holds no plain key beside it. */
    Optional<Blob> encryptedKey() {
        return key == null ? Optional.ofNullable(encryptedKey) : Optional.empty();
    }

    /** A key file at the same place that holds this key. */
    PemFile with(Key other) {
        PemFile file = new PemFile(where);
        file.key = other;
        file.certificateProblem = "it holds a private key and no certificate";
        return file;
    }

    /** Why {@link #certificates} is empty. */
    public String certificateProblem() {
        return certificateProblem;
    }

    /** Why {@link #key} is empty. */
    public String keyProblem() {
        return keyProblem;
    }

    List<String> otherBlocks() {
        return List.copyOf(otherBlocks);
    }

    /** Two readings of a key are never equal, so that no comparison has to touch a secret. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PemFile file && parts().equals(file.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return List.of(where, certificates, otherBlocks, Optional.ofNullable(key), certificateProblem, present, seen);
    }
}
