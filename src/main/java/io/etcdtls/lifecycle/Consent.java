package io.etcdtls.lifecycle;

import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.ClientList;
import java.util.Optional;

/** The operator's word to go ahead. */
public interface Consent {
    boolean dryRun();

    /** Whether a person is asked, and so is shown the steps with the question. */
    boolean asks();

    /** Whether to go ahead with the steps of what is named, such as "migration". */
    boolean toSteps(Plan plan, Proposal.Start proposal, String what);

    /** The steps that were agreed to have passed every check, and the first is about to run. */
    default void stepsBegin() {}

    boolean to(String question);

    /** A watch for clients that the person has just sat through. The look after the yes watches again in any case. */
    default Optional<ClientList> watched() {
        return Optional.empty();
    }

    /** Given beforehand. */
    record Unattended(boolean dryRun) implements Consent {
        @Override
        public boolean asks() {
            return false;
        }

        @Override
        public boolean toSteps(Plan plan, Proposal.Start proposal, String what) {
            return true;
        }

        @Override
        public boolean to(String question) {
            return true;
        }
    }
}
