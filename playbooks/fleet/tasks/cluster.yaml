- name: Migrate {{ etcdtls_plan }}
  ansible.builtin.command:
    argv:
      - "{{ etcdtls_command }}"
      - migrate
      - -f
      - "{{ etcdtls_plan }}"
      - "{{ '--dry-run' if ansible_check_mode else '--yes' }}"
      - -o
      - json
    chdir: "{{ etcdtls_folder }}"
  check_mode: false
  register: etcdtls_run
  vars:
    etcdtls_events: "{{ etcdtls_run.stdout_lines | default([]) | map('from_json') | list }}"
    etcdtls_steps: "{{ etcdtls_events | selectattr('event', 'eq', 'steps') | map(attribute='steps') | flatten }}"
    etcdtls_intents: "{{ etcdtls_events | selectattr('event', 'eq', 'intent') | list }}"
  # An intent precedes every action, so a run that restarted members and rolled back counts as a change too.
  changed_when: (etcdtls_steps if ansible_check_mode else etcdtls_intents) | length > 0
