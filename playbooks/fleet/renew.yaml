# Renews the certificates that are due, one cluster at a time.
#
#   ansible-playbook playbooks/fleet/renew.yaml -e '{"etcdtls_plans": ["east/plan.yaml", "west/plan.yaml"]}'
#
# --check makes it a dry run. It needs no inventory: etcdtls reaches the hosts itself.
- name: Renew the certificates of etcd clusters
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [defaults.yaml]
  vars:
    etcdtls_title: Renew
    etcdtls_arguments: [rotate, --if-expires-within, "{{ etcdtls_days }}d"]
    # A cluster that is down must not let the certificates of the others expire.
    etcdtls_stop_at_failure: false
  tasks:
    - ansible.builtin.import_tasks: tasks/prepare.yaml
    - ansible.builtin.import_tasks: tasks/fleet.yaml
