package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A certificate folder made by OpenSSL, so that the product is judged on files that it did not write. */
public final class OpensslPki {
    private final Path folder;

    private OpensslPki(Path folder) {
        this.folder = folder;
    }

    /** Makes ca.pem, client.pem and mN.pem for the lab's members, each with its NAME-key.pem. */
    public static OpensslPki sound(Path folder, int members) {
        OpensslPki pki = new OpensslPki(Io.unchecked(() -> Files.createDirectories(folder.toAbsolutePath())));
        pki.root("ca").issue();
        for (int n = 1; n <= members; n++) {
            pki.member(n).issue();
        }
        return pki.leaf("client").usage("clientAuth").issue();
    }

    public Path folder() {
        return folder;
    }

    public Path cert(String name) {
        return folder.resolve(name + ".pem");
    }

    public Path key(String name) {
        return folder.resolve(name + "-key.pem");
    }

    /** A self-signed CA. Its common name is lab-ca, whatever its file is called. */
    public CertificateRequest root(String name) {
        return intermediate(name).issuer(name).commonName("lab-ca").valid(Duration.ofDays(-30), Duration.ofDays(3650));
    }

    public CertificateRequest intermediate(String name) {
        return leaf(name)
                .extension("basicConstraints", "critical,CA:TRUE")
                .extension("keyUsage", "keyCertSign,cRLSign");
    }

    /** A certificate from ca.pem with no names or usages. */
    public CertificateRequest leaf(String name) {
        return new CertificateRequest(this, name);
    }

    /** A sound certificate for member n. */
    public CertificateRequest member(int n) {
        return leaf("m" + n)
                .usage("serverAuth,clientAuth")
                .names("DNS:m" + n, "DNS:localhost", "IP:127.0.0.1", "IP:" + Host.address(n), "IP:" + Host.address6(n));
    }

    /** Adds other certificates to the end of NAME.pem. */
    public OpensslPki append(String name, String... others) {
        for (String other : others) {
            Io.write(cert(name), Io.read(cert(name)) + Io.read(cert(other)));
        }
        return this;
    }

    /** Deletes certificates along with their keys. */
    public OpensslPki remove(String... names) {
        for (String name : names) {
            Io.delete(cert(name));
            Io.delete(key(name));
        }
        return this;
    }

    /** Copies one file of the folder over another. */
    public OpensslPki copy(String from, String to) {
        Io.unchecked(() -> Files.copy(folder.resolve(from), folder.resolve(to), StandardCopyOption.REPLACE_EXISTING));
        return this;
    }

    /** Passes NAME-key.pem through an openssl command such as "pkey -outform DER". */
    public OpensslPki convertKey(String name, String... command) {
        List<String> args = new ArrayList<>(List.of(command));
        args.addAll(List.of("-in", key(name).toString(), "-out", "converted"));
        openssl(args.toArray(String[]::new));
        Io.unchecked(() -> Files.move(folder.resolve("converted"), key(name), StandardCopyOption.REPLACE_EXISTING));
        return this;
    }

    /** Runs openssl in the folder and returns what it prints. */
    public String openssl(String... args) {
        List<String> command =
                new ArrayList<>(List.of("sh", "-c", "cd \"$0\" && exec openssl \"$@\"", folder.toString()));
        command.addAll(List.of(args));
        return Command.run(command).expect(0).out();
    }
}
