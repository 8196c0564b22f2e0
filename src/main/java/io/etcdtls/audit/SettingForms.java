package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.KnownSettings;
import io.etcdtls.deployment.Setting;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.WrittenSetting;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** Whether etcd can parse one value: as a flag's or a variable's text, or as a config file's YAML. */
final class SettingForms {
    private SettingForms() {}

    static void judge(WrittenSetting written, Version version, Report report) {
        Setting setting = written.setting();
        Optional<String> form = KnownSettings.form(written.key(), setting.layer(), version);
        if (form.isEmpty()
                || setting.value().contains(SourceText.UNKNOWN)
                || written.type() == WrittenSetting.Type.EMPTY
                || (written.key().equals("version")
                        && setting.layer() == Setting.Layer.VARIABLE
                        && version.has(Feature.IGNORES_VERSION_VARIABLE))) {
            return;
        }
        boolean yaml = setting.layer() == Setting.Layer.CONFIG_FILE;
        Optional<String> wanted = yaml ? inYaml(form.get(), written) : inText(form.get(), setting.value());
        // With a timing of zero in its place it still fails.
        if (wanted.isPresent()
                && setting.layer() == Setting.Layer.VARIABLE
                && !version.has(Feature.REFUSES_MALFORMED_VARIABLES)
                && !written.key().matches("heartbeat-interval|election-timeout")) {
            report.warning(
                    FindingId.CONFIG_IGNORED,
                    setting.where(),
                    written.label() + " is " + found(written, form.get())
                            + ", which this release skips. From 3.3 it stops etcd.",
                    "Write " + wanted.get() + ".");
        } else if (wanted.isPresent()) {
            report.error(
                    FindingId.CONFIG_MALFORMED,
                    setting.where(),
                    written.label() + " is " + found(written, form.get()) + ", so etcd will not start.",
                    written.key().equals("version")
                            ? "Give that variable another name: etcd takes it for its --version switch."
                            : "Write " + wanted.get() + ".");
        } else if (form.get().equals("urls")
                || (form.get().equals("origins")
                        && version.atLeast(3, 4)
                        && !setting.value().equals("*"))) {
            urls(written, version, report);
        }
    }

    /** A text may be a secret, so it is not shown. */
    private static String found(WrittenSetting written, String form) {
        return switch (written.type()) {
            case LIST -> "a list";
            case SECTION -> "a mapping";
            case BOOLEAN -> written.setting().value() + ", which YAML reads as a switch";
            case NUMBER ->
                form.equals("text")
                        ? "a number"
                        : "the number " + GoValues.shown(written.setting().value());
            case TEXT, EMPTY ->
                (written.setting().layer() == Setting.Layer.CONFIG_FILE ? "the text " : "")
                        + GoValues.shown(written.setting().value());
        };
    }

    /** What it should be, if it is something else. */
    private static Optional<String> inText(String form, String value) {
        return switch (form) {
            case "switch" -> unless(GoValues.isSwitch(value), "true or false");
            case "int", "uint", "uint32" ->
                unless(
                        fits(form, GoValues.integer(value))
                                && (form.equals("int") || Character.isDigit(value.charAt(0))),
                        wholeNumber(form));
            case "duration" -> unless(GoValues.isDuration(value), "a number with a unit, such as 500ms, 30s or 2h");
            default -> choice(form, value);
        };
    }

    private static Optional<String> inYaml(String form, WrittenSetting written) {
        WrittenSetting.Type type = written.type();
        String value = written.setting().value();
        return switch (form) {
            case "switch" -> unless(type == WrittenSetting.Type.BOOLEAN, "true or false, without quotes");
            case "int", "uint", "uint32", "duration" ->
                unless(
                        type == WrittenSetting.Type.NUMBER && fits(form, whole(value)),
                        form.equals("duration")
                                ? "it as a number of nanoseconds, such as 5000000000 for 5s"
                                : wholeNumber(form) + ", without quotes");
            case "list" -> unless(type == WrittenSetting.Type.LIST, "it as a list, such as [a, b]");
            case "section" -> unless(type == WrittenSetting.Type.SECTION, "its keys on indented lines below it");
            default ->
                switch (type) {
                    case TEXT -> value.isEmpty() ? Optional.empty() : choice(form, value);
                    case LIST -> Optional.of("it as one text, with commas between the items");
                    case SECTION, BOOLEAN, NUMBER, EMPTY -> Optional.of("it in quotes");
                };
        };
    }

    /** The YAML becomes JSON first, in which 1e9 and 10.0 are whole numbers. */
    private static Optional<BigInteger> whole(String value) {
        String digits = value.replace("_", "");
        Optional<BigInteger> integer = GoValues.integer(digits);
        if (integer.isPresent()
                || !digits.matches("[-+]?(\\d{1,20}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?\\d{1,2})?")) {
            return integer;
        }
        BigDecimal number = new BigDecimal(digits).stripTrailingZeros();
        return number.scale() <= 0 ? Optional.of(number.toBigInteger()) : Optional.empty();
    }

    private static boolean fits(String form, Optional<BigInteger> parsed) {
        if (parsed.isEmpty()) {
            return false;
        }
        BigInteger number = parsed.get();
        return form.startsWith("uint")
                ? number.signum() >= 0 && number.bitLength() <= (form.equals("uint") ? 64 : 32)
                : number.bitLength() < 64;
    }

    private static String wholeNumber(String form) {
        return "a whole number"
                + (form.equals("uint32") ? " from 0 to 4294967295" : form.equals("uint") ? " from 0 up" : "")
                + ", with no unit";
    }

    private static Optional<String> choice(String form, String value) {
        return unless(!form.contains("|") || List.of(form.split("\\|")).contains(value), form.replace("|", " or "));
    }

    private static Optional<String> unless(boolean sound, String wanted) {
        return sound ? Optional.empty() : Optional.of(wanted);
    }

    private static void urls(WrittenSetting written, Version version, Report report) {
        Setting setting = written.setting();
        if (!UrlCheck.parses(written.key(), setting, report)) {
            return;
        }
        GoValues.refusedBrackets(setting.value(), version)
                .ifPresent(host -> report.error(
                        FindingId.URL_INVALID,
                        setting.where(),
                        written.label() + " has " + host
                                + ". This release takes brackets only around a true IPv6 address, so etcd will not start.",
                        "Write the IPv4 address or the name alone, with no brackets."));
        if (setting.value().isEmpty()
                && setting.layer() == Setting.Layer.FLAG
                && !version.has(Feature.TAKES_AN_EMPTY_URL_LIST)
                && !written.key().contains("metrics")) {
            report.error(
                    FindingId.URL_INVALID,
                    setting.where(),
                    written.label() + " is empty, so etcd will not start.",
                    "Give it a URL, or remove it.");
        }
        Url.parseList(setting.value()).stream()
                .filter(url -> !url.network()
                        && !version.has(Feature.SOCKET_URLS_ARE_PATHS)
                        && !url.host().matches("[^/:]*:\\d*"))
                .forEach(url -> report.error(
                        FindingId.URL_INVALID,
                        setting.where(),
                        "Before 3.5.13 a socket's URL needs the form unix://NAME:NUMBER, so etcd will not start with "
                                + url + ".",
                        "Correct it."));
    }
}
