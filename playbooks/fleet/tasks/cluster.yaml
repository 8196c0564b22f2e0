# The command does not fail by itself, because Ansible would print all of its output as one line.
- name: "{{ etcdtls_title }} {{ etcdtls_plan }}"
  ansible.builtin.command:
    argv: >-
      {{ [etcdtls_command] + etcdtls_arguments
         + ['-f', etcdtls_plan, '--dry-run' if ansible_check_mode else '--yes', '-o', 'json']
         + (['--report', [etcdtls_reports, etcdtls_report] | path_join] if etcdtls_reports else []) }}
    chdir: "{{ etcdtls_folder }}"
  check_mode: false
  register: etcdtls_run
  failed_when: false
  vars:
    # The time keeps a later run, with nothing to do, from replacing the report of the change.
    etcdtls_report: >-
      {{ etcdtls_plan | regex_replace('[^A-Za-z0-9]+', '-') | trim('-') }}-{{ etcdtls_arguments[0] }}-{{
      now(utc=true, fmt='%Y%m%d-%H%M%S') }}.html
    etcdtls_events: "{{ etcdtls_run.stdout_lines | default([]) | map('from_json') | list }}"
    etcdtls_steps: "{{ etcdtls_events | selectattr('event', 'eq', 'steps') | map(attribute='steps') | flatten }}"
    etcdtls_intents: "{{ etcdtls_events | selectattr('event', 'eq', 'intent') | list }}"
  # An intent precedes every action, so a run that restarted members and rolled back counts as a change too.
  changed_when: (etcdtls_steps if ansible_check_mode else etcdtls_intents) | length > 0

- name: Show the steps, warnings and causes for {{ etcdtls_plan }}
  ansible.builtin.debug:
    msg: "{{ etcdtls_text.splitlines() | select | list }}"
  vars:
    etcdtls_text: |
      {% for event in etcdtls_run.stdout_lines | default([]) | map('from_json') if event.event == 'steps' %}
      {% for step in event.steps %}
      Step {{ loop.index }}  {{ step.member }}: {{ step.title }}{{ ' (restart)' if step.restart else '' }}
      {% endfor %}
      {% endfor %}
      {{ etcdtls_run.stderr | default(etcdtls_run.msg, true) }}

- name: Note the failure of {{ etcdtls_plan }}
  ansible.builtin.set_fact:
    etcdtls_failures: "{{ etcdtls_failures | default([]) + [etcdtls_plan ~ ': exit ' ~ etcdtls_run.rc ~ '. The cause is above.'] }}"
  when: etcdtls_run.rc != 0

- name: Leave the other clusters alone
  ansible.builtin.fail:
    msg: "{{ etcdtls_failures | join(' ') }}"
  when: etcdtls_run.rc != 0 and etcdtls_stop_at_failure
