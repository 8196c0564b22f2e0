# Audits every cluster, then migrates them one at a time and stops at the first failure.
#
#   ansible-playbook playbooks/fleet/migrate.yaml -e '{"etcdtls_plans": ["east/plan.yaml", "west/plan.yaml"]}'
#
# --check makes it a dry run. It needs no inventory: etcdtls reaches the hosts itself.
- name: Move etcd clusters to TLS
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [defaults.yaml]
  vars:
    etcdtls_title: Migrate
    etcdtls_arguments: [migrate]
    etcdtls_stop_at_failure: true
  tasks:
    - ansible.builtin.import_tasks: tasks/prepare.yaml

    # Every cluster is audited before any failure counts, so one run reports the errors of the whole fleet.
    - name: Audit every cluster
      ansible.builtin.command:
        argv: ["{{ etcdtls_command }}", audit, -f, "{{ item }}", -o, json]
        chdir: "{{ etcdtls_folder }}"
      loop: "{{ etcdtls_plans }}"
      register: etcdtls_audits
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Show the errors and warnings
      ansible.builtin.debug:
        msg: "{{ etcdtls_text.splitlines() | select | list or 'None.' }}"
      loop: "{{ etcdtls_audits.results }}"
      loop_control:
        label: "{{ item.item }}"
      vars:
        etcdtls_text: |
          {% for found in (item.stdout | default('{}', true) | from_json).findings | default([]) if found.severity != 'info' %}
          {{ found.severity }} {{ found.id }}  {{ found.member or 'cluster' }}  {{ found.where }}
            {{ found.message }}
            {{ found.remedy }}
          {% endfor %}
          {{ item.stderr | default(item.msg, true) }}

    - name: Require that no audit failed
      ansible.builtin.fail:
        msg: "No cluster was changed, because the audit failed for {{ etcdtls_refused | join(', ') }}. The causes are above."
      when: etcdtls_refused | length > 0
      vars:
        etcdtls_refused: "{{ etcdtls_audits.results | rejectattr('rc', 'eq', 0) | map(attribute='item') | list }}"

    - ansible.builtin.import_tasks: tasks/fleet.yaml
