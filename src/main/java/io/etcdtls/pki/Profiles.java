package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Chooses the profile for each certificate: from the operator's folders, from the built-in ones, or from the certificate
 * that it takes the place of.
 *
 * @param folders where to look for a profile, before the built-in one is taken
 * @param renewing turns the named profile into the one for a certificate that takes the place of another
 * @param toLast whether a lifetime is lengthened that would make a new certificate due at once
 */
record Profiles(List<Path> folders, BiFunction<Profile, Certificate, Profile> renewing, boolean toLast) {
    private static final Duration LENGTHENED = Duration.ofDays(90);

    static Profiles in(Optional<Path> folder) {
        Profiles profiles = new Profiles(folder.stream().toList(), (named, present) -> named, false);
        if (folder.isPresent()
                && Profile.NAMES.stream().allMatch(name -> profiles.source(name).isEmpty())) {
            throw Failure.invalid(
                    folder.get().toString(),
                    "There is no profile here, such as server.properties.",
                    "Start from a copy of certs-templates/.");
        }
        return profiles;
    }

    static Profiles renewing(BiFunction<Profile, Certificate, Profile> renewing) {
        return new Profiles(List.of(), renewing, false);
    }

    /** See {@link Issuer#renewingToLast}. */
    static Profiles renewingToLast(List<Certificate> replaced) {
        return new Profiles(
                List.of(),
                (named, present) -> {
                    Profile kept = named.like(present);
                    if (replaced.stream().anyMatch(ca -> ca.notAfter().equals(present.notAfter()))) {
                        return kept.lasting(named.lifetime());
                    }
                    return dueAtOnce(kept) ? kept.lasting(LENGTHENED) : kept;
                },
                true);
    }

    /** With one more folder to look in, after the present ones. */
    Profiles then(Path folder) {
        return new Profiles(Stream.concat(folders.stream(), Stream.of(folder)).toList(), renewing, toLast);
    }

    Profile forAuthority() {
        Profile own = Profile.load("ca", source("ca"));
        return toLast && dueAtOnce(own)
                ? own.lasting(Profile.load("ca", Optional.empty()).lifetime())
                : own;
    }

    Profile forLeaf(Issuer.Subject subject) {
        Profile named = Profile.load(subject.profile(), source(subject.profile()));
        Profile profile =
                subject.like().map(present -> renewing.apply(named, present)).orElse(named);
        return subject.rsa() ? profile.withRsaKey() : profile;
    }

    /** The profiles that are not the built-in ones, by file name. A faulty one fails now, and not at a later renewal. */
    Map<String, String> ownTexts() {
        Map<String, String> texts = new TreeMap<>();
        for (String name : Profile.NAMES) {
            Optional<Path> folder = source(name);
            if (folder.isPresent()) {
                Profile.load(name, folder);
                try {
                    texts.put(
                            Profile.file(name),
                            LocalFiles.text(LocalFiles.read(folder.get().resolve(Profile.file(name)))));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return texts;
    }

    private Optional<Path> source(String profile) {
        return folders.stream()
                .filter(folder -> Files.exists(folder.resolve(Profile.file(profile))))
                .findFirst();
    }

    private static boolean dueAtOnce(Profile profile) {
        return profile.lifetime().compareTo(Verifier.SOON) <= 0;
    }
}
