- name: Work on one cluster at a time
  ansible.builtin.include_tasks: cluster.yaml
  loop: "{{ etcdtls_plans }}"
  loop_control:
    loop_var: etcdtls_plan

# A run that has nothing to do exits 0 however soon its CA ends, so the dates get a look of their own.
- name: Read when the certificates end
  ansible.builtin.command:
    argv: "{{ [etcdtls_command, 'certs', 'expiry', '-o', 'json', '-f'] + etcdtls_plans }}"
    chdir: "{{ etcdtls_folder }}"
  register: etcdtls_expiry
  changed_when: false
  failed_when: false
  check_mode: false

- name: Judge the dates
  vars:
    etcdtls_document: "{{ etcdtls_expiry.stdout | default('{}', true) | from_json }}"
    # One plan gives its document alone, and several give a list of them.
    etcdtls_results: "{{ etcdtls_document.clusters | default([{'result': etcdtls_document}]) | map(attribute='result') | select }}"
    etcdtls_text: |
      {% for result in etcdtls_results %}
      {% for found in result.certificates | default([])
         if (found.expires | to_datetime('%Y-%m-%dT%H:%M:%SZ') - now(utc=true)).days < etcdtls_days | int %}
      {{ 'error' if found.role.endswith('-ca') else 'warning' }} {{ result.name }}: {{
         'the CA' if found.role.endswith('-ca') else 'the certificate' }} {{ found.subject }} ends on {{ found.expires }}.
      {% endfor %}
      {% endfor %}
    etcdtls_ending: "{{ etcdtls_text.splitlines() | select | unique }}"
    # After a dry run, the files that the run would have delivered are still missing.
    etcdtls_problems: >-
      {{ etcdtls_failures | default([])
         + (['A CA ends within ' ~ etcdtls_days ~ ' days, and no renewal helps: rotate the CA.']
            if etcdtls_ending | select('match', 'error') | list else [])
         + (['Some end dates could not be read, or have passed.'] if etcdtls_expiry.rc != 0 and not ansible_check_mode else []) }}
  block:
    - name: Show what ends soon
      ansible.builtin.debug:
        msg: "{{ etcdtls_ending + etcdtls_expiry.stderr_lines | default([]) or 'Nothing.' }}"

    - name: Require that every cluster is sound
      ansible.builtin.fail:
        msg: "{{ etcdtls_problems | join(' ') }}"
      when: etcdtls_problems | length > 0
