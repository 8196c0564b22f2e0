package io.etcdtls.pki;

import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** New pairs that take the place of a folder's own. They stay in memory until a run saves them as {@link EarlierFiles}. */
public final class Replacement {
    private static final List<String> AUTHORITIES = List.of("ca", "peer-ca");

    private final CertificateFolder folder;
    private final FolderStore saved;
    private final StagedStore store;
    private final Set<Path> removed = new TreeSet<>();

    /**
     * @param onHosts whether the folder's paths for the members are paths on their hosts
     * @param keepsCa whether the folder's CAs stay
     * @param work fills what looks like a folder with nothing in it but the CAs that stay
     */
    public Replacement(
            CertificateFolder present,
            List<String> members,
            boolean onHosts,
            boolean keepsCa,
            Issuer issuer,
            boolean dryRun,
            Consumer<FolderIssuer> work) {
        saved = present.store();
        Map<String, String> kept = new HashMap<>(keepsCa ? present.paths() : Map.of());
        kept.keySet().retainAll(AUTHORITIES);
        Set<Path> authorities = Stream.of(
                        present.path("ca", ""),
                        present.path("peer-ca", ""),
                        present.rootsFile(),
                        present.authorityKey(Side.CLIENT),
                        present.authorityKey(Side.PEER))
                .collect(Collectors.toSet());
        StagedStore issued = new StagedStore(
                saved.hiding(file -> file.toString().endsWith(".pem") && !(keepsCa && authorities.contains(file))));
        CertificateFolder usual = new CertificateFolder(present.folder(), kept, issued, present.signer());
        work.accept(new FolderIssuer(usual, issuer, dryRun));

        Optional<Map<Path, Path>> places = onHosts ? Optional.empty() : places(usual, present, members, issued.files());
        store = issued.movedTo(places.orElse(Map.of()), saved.hiding(removed::contains));
        folder = new CertificateFolder(
                present.folder(), places.isPresent() ? present.paths() : kept, store, present.signer());
        // A peer pair that is not issued again would go on being taken for the peer port.
        Stream<Path> outdated = members.stream()
                .flatMap(member -> Stream.of(usual.path("peer-cert", member), usual.path("peer-key", member)));
        Stream.concat(
                        outdated,
                        keepsCa ? Stream.empty() : Stream.concat(authorities.stream(), pairsUnderItsCa(present)))
                .filter(file -> present.store().exists(file)
                        && inside(present, file)
                        && !store.files().contains(file))
                .forEach(removed::add);
        ClientRecord.withFiles(present).saveIn(folder);
        ClientRecord.remember(folder, List.copyOf(store.files()));
        LocalFiles.requireWritable(present.folder().resolve("earlier"));
    }

    /**
     * Takes one client's pair out of the folder, and adds to the folder's record.
     *
     * @param work may issue a pair in its place
     */
    public Replacement(
            CertificateFolder present,
            String client,
            ClientRecord revoked,
            Issuer issuer,
            boolean dryRun,
            Consumer<FolderIssuer> work) {
        Set<Path> files = Set.of(present.certificateFile(client), present.keyFile(client), present.requestFile(client));
        saved = present.store();
        store = new StagedStore(saved.hiding(files::contains));
        folder = present.keptIn(store);
        work.accept(new FolderIssuer(folder, issuer, dryRun));
        files.stream()
                .filter(file -> present.store().exists(file) && !store.files().contains(file))
                .forEach(removed::add);
        revoked.saveIn(folder);
        ClientRecord.remember(folder, List.of());
        LocalFiles.requireWritable(present.folder().resolve("earlier"));
    }

    public boolean changesFiles() {
        return !store.files().isEmpty() || !removed.isEmpty();
    }

    /** The folder as it will be. */
    public CertificateFolder folder() {
        return folder;
    }

    public EarlierFiles save(String run) {
        EarlierFiles earlier = new EarlierFiles(new CertificateFolder(folder.folder(), folder.paths(), saved), run);
        earlier.save(store.writers(), removed);
        return earlier;
    }

    /**
     * Where the plan's own paths put each file. Empty where two files would share a path, or one would lie outside the
     * folder, which other programs may read. The files then get the usual names, and the plan is told so.
     */
    private static Optional<Map<Path, Path>> places(
            CertificateFolder usual, CertificateFolder planned, List<String> members, Set<Path> issued) {
        Map<Path, Path> places = new HashMap<>();
        for (String member : members) {
            for (String role : planned.paths().keySet()) {
                if (!usual.paths().containsKey(role)) {
                    Path place = planned.path(role, member);
                    if (AUTHORITIES.contains(role)
                            || !issued.contains(usual.path(role, member))
                            || !inside(planned, place)) {
                        return Optional.empty();
                    }
                    places.put(usual.path(role, member), place);
                }
            }
        }
        long distinct = issued.stream()
                .map(file -> places.getOrDefault(file, file).normalize())
                .distinct()
                .count();
        return distinct == issued.size() ? Optional.of(places) : Optional.empty();
    }

    /** Pairs that no new CA vouches for leave with the old one, so that nobody takes them for current. */
    private static Stream<Path> pairsUnderItsCa(CertificateFolder folder) {
        List<Certificate> old = Authorities.union(
                folder.authority(Side.CLIENT).chain(),
                folder.authority(Side.PEER).chain());
        return (old.isEmpty() ? List.<String>of() : folder.leafNames())
                .stream()
                        .flatMap(name -> Stream.of(name, name + "-peer"))
                        .filter(name -> Application.named(folder, name).isUnder(old))
                        .flatMap(name -> Stream.of(folder.certificateFile(name), folder.keyFile(name)));
    }

    private static boolean inside(CertificateFolder folder, Path file) {
        return file.toAbsolutePath()
                .normalize()
                .startsWith(folder.folder().toAbsolutePath().normalize());
    }
}
