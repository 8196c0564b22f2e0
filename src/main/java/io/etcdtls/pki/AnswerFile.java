package io.etcdtls.pki;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.InputDecryptor;
import org.bouncycastle.operator.InputDecryptorProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS12PfxPdu;
import org.bouncycastle.pkcs.PKCS12SafeBag;
import org.bouncycastle.pkcs.PKCS12SafeBagFactory;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/** The certificates in a file that a CA sent back, in whatever form and order. Any key in it is left unread. */
public record AnswerFile(Path file, List<Certificate> certificates) {
    // The label does not tell the form: Microsoft's CA calls its PKCS#7 a CERTIFICATE.
    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN (?:(?:X509 )?CERTIFICATE|PKCS ?#?7[A-Z ]*|CMS|PKCS12)-----([^-]*)(-----END)?");

    /**
     * Reads PEM, DER, PKCS#7 or PKCS#12.
     *
     * @param password for PKCS#12, and empty if it has none
     */
    public static AnswerFile read(Path file, String password) {
        try {
            List<Certificate> found = new ArrayList<>();
            for (byte[] der : blocks(LocalFiles.read(file))) {
                found.addAll(isPkcs12(der) ? pkcs12(file, der, password) : certificates(der));
            }
            if (found.isEmpty()) {
                throw new IOException("it holds none");
            }
            return new AnswerFile(file, found.stream().distinct().toList());
        } catch (Failure failure) {
            throw failure;
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            // BouncyCastle reports malformed ASN.1 with assorted unchecked exceptions.
            throw Failure.invalid(
                    file.toString(),
                    "No certificate can be read from this file: " + Failure.reason(e) + ".",
                    "Give the file as the CA sent it: PEM, DER, PKCS#7 or PKCS#12.");
        }
    }

    private static List<byte[]> blocks(Blob content) throws IOException {
        byte[] raw = content.bytes();
        // DER opens with a sequence, whose length is no ASCII character for anything as long as a certificate.
        if (raw.length > 1 && raw[0] == 0x30 && raw[1] < 0) {
            return List.of(raw);
        }
        String text = LocalFiles.text(content).strip();
        if (text.matches("MI[A-Za-z0-9+/=\\s]+")) {
            return List.of(Base64.getMimeDecoder().decode(text));
        }
        List<byte[]> blocks = new ArrayList<>();
        for (Matcher block = BLOCK.matcher(text); block.find(); ) {
            if (block.group(2) == null) {
                throw new IOException("a PEM block is cut short");
            }
            blocks.add(Base64.getMimeDecoder().decode(block.group(1)));
        }
        return blocks;
    }

    private static List<Certificate> certificates(byte[] der) throws IOException, GeneralSecurityException {
        List<Certificate> found = new ArrayList<>();
        for (java.security.cert.Certificate one :
                CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(der))) {
            found.add(Certificate.of(one.getEncoded()));
        }
        return found;
    }

    private static boolean isPkcs12(byte[] der) throws IOException {
        try (ASN1InputStream in = new ASN1InputStream(der)) {
            return in.readObject() instanceof ASN1Sequence fields
                    && fields.size() > 0
                    && fields.getObjectAt(0) instanceof ASN1Integer;
        }
    }

    /** Java's KeyStore would hide each certificate whose key is not in the file, and a CA never has our key. */
    private static List<Certificate> pkcs12(Path file, byte[] der, String password) throws IOException {
        List<Certificate> found = new ArrayList<>();
        for (ContentInfo part : new PKCS12PfxPdu(der).getContentInfos()) {
            for (PKCS12SafeBag bag : bags(file, part, password)) {
                if (bag.getType().equals(PKCSObjectIdentifiers.certBag)
                        && bag.getBagValue() instanceof X509CertificateHolder holder) {
                    found.add(Certificate.of(holder.getEncoded()));
                }
            }
        }
        return found;
    }

    private static PKCS12SafeBag[] bags(Path file, ContentInfo part, String password) {
        if (!part.getContentType().equals(PKCSObjectIdentifiers.encryptedData)) {
            return new PKCS12SafeBagFactory(part).getSafeBags();
        }
        // BouncyCastle refuses an empty password, and Java one that is not ASCII.
        InputDecryptorProvider decryptor = password.isEmpty()
                ? AnswerFile::withoutPassword
                : new JcePKCSPBEInputDecryptorProviderBuilder()
                        .setProvider(new BouncyCastleProvider())
                        .build(password.toCharArray());
        try {
            return new PKCS12SafeBagFactory(part, decryptor).getSafeBags();
        } catch (PKCSException | RuntimeException e) {
            throw Failure.invalid(
                    file.toString(),
                    password.isEmpty()
                            ? "This PKCS#12 file needs a password."
                            : "The password does not open this PKCS#12 file.",
                    "Put its password into a file, and name that with --store-password-file.");
        }
    }

    private static InputDecryptor withoutPassword(AlgorithmIdentifier scheme) throws OperatorCreationException {
        try {
            String id = scheme.getAlgorithm().getId();
            AlgorithmParameters parameters = AlgorithmParameters.getInstance(id);
            parameters.init(scheme.getParameters().toASN1Primitive().getEncoded());
            // Under PBES2 the parameters name the cipher.
            Cipher cipher = Cipher.getInstance(
                    scheme.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBES2) ? parameters.toString() : id);
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance("PBE").generateSecret(new PBEKeySpec(new char[0])),
                    parameters);
            return new InputDecryptor() {
                @Override
                public AlgorithmIdentifier getAlgorithmIdentifier() {
                    return scheme;
                }

                @Override
                public InputStream getInputStream(InputStream encrypted) {
                    return new CipherInputStream(encrypted, cipher);
                }
            };
        } catch (GeneralSecurityException | IOException e) {
            throw new OperatorCreationException(Failure.reason(e), e);
        }
    }
}
