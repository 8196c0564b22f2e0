# Change these with -e. See docs/automation.md.
etcdtls_command: etcdtls
# Ansible runs commands in the play's folder, but relative paths should start where the operator is.
etcdtls_folder: "{{ lookup('ansible.builtin.env', 'PWD') }}"
etcdtls_days: 30
etcdtls_reports: ""
