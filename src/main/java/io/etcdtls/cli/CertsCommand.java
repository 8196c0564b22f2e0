package io.etcdtls.cli;

import picocli.CommandLine.Command;

@Command(
        name = "certs",
        header = "Issue, judge, export or revoke certificates, or see when they expire.",
        subcommands = {
            IssueCommand.class,
            ImportCommand.class,
            CheckCommand.class,
            ExpiryCommand.class,
            PairExportCommand.class,
            RevokeCommand.class
        },
        footer = {
            "  etcdtls certs issue --host m1 --out pki",
            "  etcdtls certs check pki",
            "  etcdtls certs expiry -f plan.yaml --warn 30d"
        })
final class CertsCommand {}
