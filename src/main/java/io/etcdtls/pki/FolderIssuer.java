package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Fills a certificate folder. It adds what is missing and never replaces a file. */
public final class FolderIssuer {
    /**
     * The hosts that one member's two certificates name.
     *
     * @param optional those of the server's that no URL needs
     * @param namedPeer whether peers admit it by common name. A server certificate has none, so it needs a peer pair.
     */
    public record Names(
            String member,
            Collection<String> server,
            Collection<String> peer,
            Collection<String> optional,
            boolean namedPeer) {
        public Names(String member, Collection<String> server, Collection<String> peer, Collection<String> optional) {
            this(member, server, peer, optional, false);
        }

        public Names(String member, Collection<String> server, Collection<String> peer) {
            this(member, server, peer, List.of());
        }
    }

    /** A pair that takes the place of one on a member's host. Its file is named by the member and the suffix. */
    public record Successor(String member, String suffix, Issuer.Subject subject) {}

    /**
     * A folder with new files in it.
     *
     * @param folder it reads them from memory, so it can be used before they are saved
     * @param save writes all of them, or none
     */
    public record Filled(CertificateFolder folder, List<Path> written, Runnable save) {}

    private final CertificateFolder folder;
    private final Issuer issuer;
    private final LeafSigner leaves;
    private final NewFiles files;

    public FolderIssuer(CertificateFolder folder, Issuer issuer) {
        this(folder, issuer, false);
    }

    FolderIssuer(CertificateFolder folder, Issuer issuer, boolean dryRun) {
        this.folder = folder;
        this.issuer = issuer.remembering(folder);
        this.leaves = new LeafSigner(folder, this.issuer, dryRun);
        this.files = new NewFiles(folder);
    }

    /** Saves nothing until all of the work has succeeded. A dry run saves nothing at all, and asks no outside CA. */
    public static Filled fill(CertificateFolder folder, Issuer issuer, boolean dryRun, Consumer<FolderIssuer> work) {
        Filled filled = stage(folder, issuer, dryRun, work);
        if (!dryRun) {
            filled.save().run();
        }
        return filled;
    }

    /** Does the work in memory, and leaves the saving to the caller. */
    public static Filled stage(CertificateFolder folder, Issuer issuer, boolean dryRun, Consumer<FolderIssuer> work) {
        StagedStore store = new StagedStore(folder.store());
        CertificateFolder staged = folder.keptIn(store);
        FolderIssuer filling = new FolderIssuer(staged, issuer, dryRun);
        work.accept(filling);
        filling.rememberProfiles();
        if (!filling.written().isEmpty()) {
            ClientRecord.remember(staged, filling.written());
        }
        return new Filled(staged, filling.written(), () -> store.save(folder.folder()));
    }

    /** Whatever is issued into this folder later goes by the same profiles. */
    private void rememberProfiles() {
        if (!written().isEmpty()) {
            issuer.profiles().ownTexts().forEach((file, text) -> {
                if (!folder.store().exists(folder.folder().resolve(file))) {
                    note(file, text);
                }
            });
        }
    }

    /** Adds a file to the folder that is not a certificate. */
    public void note(String name, String text) {
        folder.store().write(folder.folder().resolve(name), text, false);
    }

    public List<Path> written() {
        return files.written();
    }

    /** A new folder gets a peer CA of its own, so that no application's certificate passes as a peer. */
    public void issueMembers(List<Names> members) {
        members.forEach(names -> requireOwnName(names.member()));
        if (folder.awaitsAuthority()) {
            issueAuthorities(true);
        }
        members.forEach(names -> issueMember(names, Map.of()));
        issueOperator(Optional.empty());
    }

    /** Makes a CA, and one more for the peers if the hosts have room for two. */
    public void issueAuthorities(boolean peersApart) {
        if (peersApart) {
            issuePeerAuthority();
        }
        files.pair("ca", () -> issuer.authority(peersApart ? "etcd CA" : "etcd-ca"));
    }

    public void issuePeerAuthority() {
        files.pair("peer-ca", () -> issuer.authority("etcd peer CA"));
    }

    /** Takes over another folder's peer CA, with its key if that is at hand. */
    public void copyPeerAuthority(CertificateFolder source) {
        Pair authority = source.authority(Side.PEER);
        if (authority.key().present()) {
            files.pair("peer-ca", () -> LeafSigner.signingCa(source, Side.PEER));
        } else if (!folder.has("peer-ca", "")) {
            files.authority("peer-ca", authority.chain());
        }
    }

    /** Takes over the certificates of another folder's outside CA, so that its answers need bring no chain. */
    public void copyOutsideAuthority(CertificateFolder source) {
        if (!folder.has("ca", "") && !folder.store().exists(folder.rootsFile())) {
            files.authority("ca", source.trusted());
            if (!source.roots().isEmpty()) {
                files.authority("root-ca", source.roots());
            }
        }
    }

    /**
     * One member's pairs.
     *
     * @param present the leaves that they take the place of
     */
    public void issueMember(Names names, Map<Side, Certificate> present) {
        requireOwnName(names.member());
        String file = folder.stem(names.member());
        Optional<Certificate> peer = Optional.ofNullable(present.get(Side.PEER));
        Optional<Certificate> server =
                Optional.ofNullable(present.get(Side.CLIENT)).or(() -> peer);
        if (needsPeerPair(names, peer, server)) {
            issuePeer(names, peer);
        }
        files.pair(file, () -> server(names, server));
    }

    private void issuePeer(Names names, Optional<Certificate> present) {
        files.pair(
                folder.stem(names.member()) + "-peer",
                () -> leaves.sign(names.member(), peer(names, present), Side.PEER, names.peer()));
    }

    /** A peer port that has a pair of its own may have another profile too. */
    private boolean needsPeerPair(Names names, Optional<Certificate> peer, Optional<Certificate> server) {
        return folder.has("peer-ca", "")
                || (peer.isPresent() && !peer.equals(server))
                || (names.namedPeer() && !folder.has("cert", names.member()));
    }

    private static Issuer.Subject peer(Names names, Optional<Certificate> present) {
        return new Issuer.Subject("peer", names.member(), names.peer(), present, false);
    }

    /** One name outside a CA's constraints would make Go refuse the whole certificate, so an optional one is left out. */
    private Pair server(Names names, Optional<Certificate> present) {
        List<Certificate> authorities = folder.trusted();
        List<String> hosts = Stream.concat(
                        names.server().stream()
                                .filter(host -> !names.optional().contains(host)
                                        || authorities.stream().allMatch(ca -> NameLimits.allows(ca, host))),
                        names.peer().stream())
                .toList();
        return leaves.sign(
                names.member(),
                new Issuer.Subject("server", "", hosts, present, false),
                Side.CLIENT,
                hosts.stream().filter(host -> !names.optional().contains(host)).toList());
    }

    /** Under RBAC the client's common name is its user, so a renewal keeps it. */
    public void issueOperator(Optional<Certificate> present) {
        files.pair("client", () -> leaves.sign("client", new Issuer.Subject("client", "", List.of(), present, false)));
    }

    /** The CA that this folder's clients get their pairs from. */
    public Pair authority() {
        return folder.authority(Side.CLIENT);
    }

    /** The whole subject stays, since under RBAC its common name, or the lack of one, decides what the pair may do. */
    public void renew(List<Application> applications, Pair signer) {
        for (Application application : applications) {
            Certificate present = application.leaf();
            Issuer.Subject subject = new Issuer.Subject("client", "", present.names(), Optional.of(present), false);
            files.pair(
                    application.name(),
                    () -> folder.signer().isPresent()
                            ? leaves.sign(application.name(), subject)
                            : leaves.signWith(subject, signer));
        }
    }

    /** For hosts that have room for only one CA. A new folder gets one. */
    public void issueSuccessors(List<Successor> successors) {
        successors.forEach(successor -> requireOwnName(successor.member()));
        if (folder.awaitsAuthority()) {
            issueAuthorities(false);
        }
        successors.forEach(
                successor -> files.pair(file(successor), () -> leaves.sign(successor.member(), successor.subject())));
        issueOperator(Optional.empty());
    }

    /**
     * Under a CA whose key is only borrowed: the folder gets its certificate alone.
     *
     * @param client the operator's present client certificate, without which none is made
     */
    public void issueSuccessors(List<Successor> successors, Pair signer, Optional<Certificate> client) {
        successors.forEach(successor -> requireOwnName(successor.member()));
        borrow(signer);
        successors.forEach(successor -> files.pair(file(successor), () -> issuer.leaf(successor.subject(), signer)));
        if (client.isPresent()) {
            files.pair("client", () -> issuer.leaf(new Issuer.Subject("client", "", List.of(), client, false), signer));
        }
    }

    private void borrow(Pair signer) {
        if (!folder.has("ca", "")) {
            files.authority("ca", signer.chain());
        }
    }

    public void requestSuccessors(List<Successor> successors) {
        successors.forEach(successor -> requireOwnName(successor.member()));
        successors.forEach(
                successor -> request(file(successor), successor.subject().ownedBy(successor.member())));
    }

    /**
     * One pair of a member, which is in no file until it is kept.
     *
     * @param borrowed the CA to sign with, in place of the folder's
     */
    public Pair sign(Successor successor, Side side, Optional<Pair> borrowed) {
        Issuer.Subject subject = successor.subject();
        return borrowed.map(signer -> issuer.leaf(subject, signer))
                .orElseGet(() -> leaves.sign(successor.member(), subject, side, subject.hosts()));
    }

    public void keep(Successor successor, Pair pair) {
        files.pair(file(successor), () -> pair);
    }

    private String file(Successor successor) {
        return folder.stem(successor.member()) + successor.suffix();
    }

    /**
     * A request for one member's server pair. Its peer pair is issued at once if the folder has a private CA for that.
     *
     * @param present the leaves that they take the place of
     */
    public void requestMember(Names names, Map<Side, Certificate> present) {
        requireOwnName(names.member());
        String file = folder.stem(names.member());
        Optional<Certificate> peer = Optional.ofNullable(present.get(Side.PEER));
        Optional<Certificate> server =
                Optional.ofNullable(present.get(Side.CLIENT)).or(() -> peer);
        if (leaves.hasPrivatePeerCa()) {
            issuePeer(names, peer);
        } else if (needsPeerPair(names, peer, server)) {
            request(file + "-peer", peer(names, peer));
        }
        List<String> hosts =
                Stream.concat(names.server().stream(), names.peer().stream()).toList();
        request(file, new Issuer.Subject("server", "", hosts, server, false, names.member()));
    }

    /**
     * Adds a pair for an application.
     *
     * @param requestOnly write a request for an outside CA in place of a certificate
     */
    public void client(String name, String commonName, boolean requestOnly) {
        String file = newClientFile(name);
        Issuer.Subject subject = new Issuer.Subject("client", commonName, List.of());
        if (requestOnly) {
            request(file, subject.ownedBy(name));
        } else {
            files.pair(file, () -> leaves.sign(name, subject));
        }
    }

    /** The same under a CA whose key is only borrowed: the folder gets its certificate alone. */
    public void client(String name, String commonName, Pair signer) {
        String file = newClientFile(name);
        borrow(signer);
        files.pair(file, () -> issuer.leaf(new Issuer.Subject("client", commonName, List.of()), signer));
    }

    private String newClientFile(String name) {
        requireOwnName(name);
        String file = CertificateFolder.wholeName(name);
        if (folder.hasPair(file)) {
            throw Failure.invalid(
                    folder.certificateFile(file).toString(),
                    "This pair already exists.",
                    "Choose another name, or move the old pair away.");
        }
        return file;
    }

    /** A request for the operator's or an application's pair, unless the folder has its key. */
    public void requestClient(String name, Issuer.Subject subject) {
        if (!name.equals("client")) {
            requireOwnName(name);
        }
        request(CertificateFolder.wholeName(name), subject.ownedBy(name));
    }

    private void request(String name, Issuer.Subject subject) {
        files.request(name, () -> issuer.request(subject));
    }

    private static void requireOwnName(String name) {
        if (name.isEmpty() || CertificateFolder.isReserved(name)) {
            throw Failure.invalid(
                    name,
                    "Files of this name have another meaning in a certificate folder.",
                    "Choose another name, or supply certificates and give their paths in the plan.");
        }
    }
}
