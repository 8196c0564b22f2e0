- name: Require a list of plans
  ansible.builtin.assert:
    that: etcdtls_plans is defined and etcdtls_plans is not string and etcdtls_plans | length > 0
    fail_msg: Set etcdtls_plans to a list of plan files, in the order to work on them.
    quiet: true

# A dry run writes its reports too.
- name: Make the folder for reports
  ansible.builtin.file:
    path: "{{ [etcdtls_folder, etcdtls_reports] | path_join }}"
    state: directory
  when: etcdtls_reports | length > 0
  changed_when: false
  check_mode: false
