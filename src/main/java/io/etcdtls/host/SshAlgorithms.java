package io.etcdtls.host;

import com.hierynomus.sshj.key.KeyAlgorithm;
import com.hierynomus.sshj.key.KeyAlgorithms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.ConfigImpl;
import net.schmizz.sshj.DefaultConfig;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.common.SecurityUtils;
import net.schmizz.sshj.signature.SignatureRSA;

/** What sshj offers a host: only what the operator's OpenSSH would offer it too. */
final class SshAlgorithms {
    private static final String CERTIFIED = "-cert-v01@openssh.com";
    private static final Config ALL = all();

    private SshAlgorithms() {}

    private static Config all() {
        // The JDK has every algorithm that SSH needs, and BouncyCastle's provider is slow to load.
        SecurityUtils.setRegisterBouncyCastle(false);
        DefaultConfig config = new DefaultConfig() {
            // sshj would try out fifty ciphers first. Of those that OpenSSH knows, it finds just these in the JDK.
            @Override
            protected void initCipherFactories() {
                setCipherFactories(getDefaultCipherFactories().stream()
                        .filter(cipher -> cipher.getName().startsWith("aes")
                                || cipher.getName().equals("3des-cbc"))
                        .toList());
            }
        };
        // sshj has RSA certificates only with SHA-1, which servers no longer take.
        List<Factory.Named<KeyAlgorithm>> keys = new ArrayList<>(config.getKeyAlgorithms());
        keys.addAll(
                Factory.Named.Util.getNames(keys).indexOf("rsa-sha2-512"),
                List.of(
                        new KeyAlgorithms.Factory(
                                "rsa-sha2-512" + CERTIFIED, new SignatureRSA.FactoryRSASHA512(), KeyType.RSA_CERT),
                        new KeyAlgorithms.Factory(
                                "rsa-sha2-256" + CERTIFIED, new SignatureRSA.FactoryRSASHA256(), KeyType.RSA_CERT)));
        config.setKeyAlgorithms(keys);
        return config;
    }

    static Config config(SshTarget target) {
        ConfigImpl config = new ConfigImpl();
        config.setVersion(ALL.getVersion());
        config.setLoggerFactory(ALL.getLoggerFactory());
        config.setRandomFactory(ALL.getRandomFactory());
        config.setKeepAliveProvider(ALL.getKeepAliveProvider());
        config.setCompressionFactories(ALL.getCompressionFactories());
        config.setFileKeyProviderFactories(ALL.getFileKeyProviderFactories());
        config.setKeyExchangeFactories(allowed(
                ALL.getKeyExchangeFactories(),
                name -> name.equals("ext-info-c") || target.allows("kexalgorithms", name)));
        config.setKeyAlgorithms(allowed(ALL.getKeyAlgorithms(), name -> target.allows("hostkeyalgorithms", name)));
        config.setMACFactories(allowed(ALL.getMACFactories(), name -> target.allows("macs", name)));
        // AES-GCM is by far the fastest in native code, and the slowest without.
        config.setCipherFactories(allowed(ALL.getCipherFactories(), name -> target.allows("ciphers", name)).stream()
                .sorted(Comparator.comparing(cipher -> cipher.getName().contains("-gcm@") != NativeCrypto.active()))
                .toList());
        // sshj would compare the principals with "localhost". HostKeys checks the certificate in its place.
        config.setVerifyHostKeyCertificates(false);
        return config;
    }

    private static <T> List<Factory.Named<T>> allowed(List<Factory.Named<T>> factories, Predicate<String> names) {
        return factories.stream()
                .filter(factory -> names.test(factory.getName()))
                .toList();
    }

    /** The signature algorithms for one type of key, best first. */
    static List<Factory.Named<KeyAlgorithm>> of(KeyType type) {
        return ALL.getKeyAlgorithms().stream()
                .filter(factory -> factory instanceof KeyAlgorithms.Factory known && known.getKeyType() == type)
                .toList();
    }

    /** A certificate's algorithm signs as its key's does. */
    static String signature(String algorithm) {
        return algorithm.replace(CERTIFIED, "");
    }
}
