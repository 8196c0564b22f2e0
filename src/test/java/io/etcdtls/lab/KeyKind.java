package io.etcdtls.lab;

import java.util.ArrayList;
import java.util.List;

/** A key algorithm, with its size or curve. */
public enum KeyKind {
    P256("EC -pkeyopt ec_paramgen_curve:P-256"),
    P384("EC -pkeyopt ec_paramgen_curve:P-384"),
    P521("EC -pkeyopt ec_paramgen_curve:P-521"),
    SECP256K1("EC -pkeyopt ec_paramgen_curve:secp256k1"),
    RSA_1024("RSA -pkeyopt rsa_keygen_bits:1024"),
    RSA_2048("RSA -pkeyopt rsa_keygen_bits:2048"),
    ED25519("ED25519");

    private final String algorithm;

    KeyKind(String algorithm) {
        this.algorithm = algorithm;
    }

    void generate(OpensslPki pki, String name) {
        List<String> args =
                new ArrayList<>(List.of("genpkey", "-out", pki.key(name).toString(), "-algorithm"));
        args.addAll(List.of(algorithm.split(" ")));
        pki.openssl(args.toArray(String[]::new));
    }
}
