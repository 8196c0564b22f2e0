# Audits every cluster, then migrates them one at a time and stops at the first failure.
#
#   ansible-playbook playbooks/fleet/migrate.yaml -e '{"etcdtls_plans": ["east/plan.yaml", "west/plan.yaml"]}'
#
# --check makes it a dry run. It needs no inventory: etcdtls reaches the hosts itself.
- name: Move etcd clusters to TLS
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    etcdtls_command: etcdtls
    # Ansible runs commands in the play's folder, but relative paths should start where the operator is.
    etcdtls_folder: "{{ lookup('ansible.builtin.env', 'PWD') }}"
  tasks:
    - name: Require a list of plans
      ansible.builtin.assert:
        that: etcdtls_plans is defined and etcdtls_plans is not string and etcdtls_plans | length > 0
        fail_msg: Set etcdtls_plans to a list of plan files, in the order to migrate them.
        quiet: true

    # A loop goes on after a failure, so one run reports the errors of the whole fleet.
    - name: Audit every cluster
      ansible.builtin.command:
        argv: ["{{ etcdtls_command }}", audit, -f, "{{ item }}", -o, json]
        chdir: "{{ etcdtls_folder }}"
      loop: "{{ etcdtls_plans }}"
      changed_when: false
      check_mode: false

    # A loop of includes does stop at a failure.
    - name: Migrate one cluster at a time
      ansible.builtin.include_tasks: tasks/cluster.yaml
      loop: "{{ etcdtls_plans }}"
      loop_control:
        loop_var: etcdtls_plan
