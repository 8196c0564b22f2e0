# The safe order as the rolling play that an operator would write, for the lab's Debian hosts. Takes pki=FOLDER.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - ansible.builtin.copy: {src: "{{ pki }}/{{ item }}", dest: /etc/ssl/etcd/, owner: etcd, mode: "0600"}
      loop: [ca.pem, "{{ inventory_hostname }}.pem", "{{ inventory_hostname }}-key.pem"]

- hosts: all
  become: true
  gather_facts: false
  serial: 1
  tasks:
    - ansible.builtin.blockinfile:
        path: /etc/default/etcd
        marker: "# {mark} trust"
        block: |
          {% for prefix in ['ETCD', 'ETCD_PEER'] %}
          {{ prefix }}_CERT_FILE=/etc/ssl/etcd/{{ inventory_hostname }}.pem
          {{ prefix }}_KEY_FILE=/etc/ssl/etcd/{{ inventory_hostname }}-key.pem
          {{ prefix }}_TRUSTED_CA_FILE=/etc/ssl/etcd/ca.pem
          {{ prefix }}_CLIENT_CERT_AUTH=true
          {% endfor %}
    - ansible.builtin.systemd: {name: etcd, state: restarted}
    - {ansible.builtin.command: etcdctl endpoint health, register: health, until: health.rc == 0, retries: 30, delay: 1}

- hosts: all
  become: true
  gather_facts: false
  serial: 1
  vars:
    address: "10.77.0.{{ 10 + inventory_hostname[1:] | int }}"
  tasks:
    - ansible.builtin.shell: >
        etcdctl member update $(etcdctl member list | awk -F', ' '$3 == "{{ inventory_hostname }}" {print $1}')
        --peer-urls https://{{ address }}:2380
    - ansible.builtin.blockinfile:
        path: /etc/default/etcd
        marker: "# {mark} URLs"
        block: |
          ETCD_LISTEN_PEER_URLS=https://{{ address }}:2380
          ETCD_INITIAL_ADVERTISE_PEER_URLS=https://{{ address }}:2380
          ETCD_LISTEN_CLIENT_URLS=https://{{ address }}:2379,https://127.0.0.1:2379
          ETCD_ADVERTISE_CLIENT_URLS=https://{{ address }}:2379
    - ansible.builtin.systemd: {name: etcd, state: restarted}
    - ansible.builtin.command: >
        etcdctl --endpoints https://127.0.0.1:2379 --cacert /etc/ssl/etcd/ca.pem
        --cert /etc/ssl/etcd/{{ inventory_hostname }}.pem --key /etc/ssl/etcd/{{ inventory_hostname }}-key.pem
        endpoint health
      register: health
      until: health.rc == 0
      retries: 30
      delay: 1
