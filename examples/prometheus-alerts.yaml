# Alert rules for what etcdtls-expiry@.service exports. See docs/renewal.md.
groups:
  - name: etcdtls
    rules:
      - alert: EtcdCertificateNotRenewed
        expr: etcdtls_certificate_expiry_timestamp_seconds - time() < 25 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }}: {{ $labels.member }} {{ $labels.where }} ends within 25 days. See journalctl -u 'etcdtls-renew@*'."
      - alert: EtcdCertificateAboutToEnd
        expr: etcdtls_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.cluster }}: {{ $labels.member }} {{ $labels.where }} ends within 7 days."
      - alert: EtcdCaEndsSoon
        expr: etcdtls_certificate_expiry_timestamp_seconds{role=~".*-ca"} - time() < 90 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }}: a CA in {{ $labels.where }} ends within 90 days. No renewal helps: rotate the CA."
      - alert: EtcdCertificateUnread
        expr: etcdtls_certificate_unread > 0
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }}: a host, file or listener cannot be read. Run etcdtls certs expiry."
      # absent() stays silent while any one cluster reports, so each cluster is held against its own past week.
      - alert: EtcdClusterMetricsMissing
        expr: max by (cluster) (max_over_time(etcdtls_certificate_unread[7d])) unless on (cluster) etcdtls_certificate_unread
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }}: its end dates are no longer exported. See journalctl -u 'etcdtls-expiry@*'."
      - alert: EtcdCertificateMetricsMissing
        expr: absent(etcdtls_certificate_unread)
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "No end dates are exported. See journalctl -u 'etcdtls-expiry@*'."
