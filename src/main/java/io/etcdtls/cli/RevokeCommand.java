package io.etcdtls.cli;

import io.etcdtls.command.Revoke;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.planfile.Plan;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "revoke",
        header = "Shut an application out of every member.",
        description =
                "Every certificate that it has had goes on the members' revocation lists. They restart one at a time, which cuts its open connections. rollback undoes it.",
        footer = {
            "  etcdtls certs revoke -f plan.yaml billing --dry-run",
            "  etcdtls certs revoke -f plan.yaml billing --yes"
        })
final class RevokeCommand extends OperationCommand {
    @Parameters(
            paramLabel = "NAME",
            description = "The application, as in NAME.pem. With \"client\" your own pair is revoked and replaced.")
    String name = "";

    @Override
    Operation operation(Plan plan) {
        return new Revoke(plan, name);
    }
}
