# Prometheus alert rules for smsd. They expect a scrape job named smsd for each outbox.
# Gauges describe the whole outbox, so max picks one daemon's copy; counters are each daemon's own.
groups:
  - name: smsd
    rules:
      - alert: SmsdDown
        expr: up{job="smsd"} == 0 or absent(up{job="smsd"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: smsd is not answering scrapes.

      - alert: SmsdDatabaseDown
        expr: smsd_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its database, so it sends nothing."

      - alert: SmsdProviderDown
        expr: max by (job, provider, state) (smsd_provider_state{state=~"down|held"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Provider {{ $labels.provider }} is {{ $labels.state }}; smsd status says why."

      - alert: SmsdMessagesStuck
        expr: max by (job, reason) (smsd_queue_waiting_messages{reason=~"no_region|no_template|no_route|provider_held|last_attempt|budget"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait for a person to act ({{ $labels.reason }})."

      # Raise this if your campaigns take longer than an hour at your provider's rate.
      - alert: SmsdQueueOld
        expr: max by (job) (smsd_queue_age_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A message has been due for {{ $value | humanizeDuration }}."

      - alert: SmsdSendsFailing
        expr: >-
          sum by (job, provider) (rate(smsd_sends_total{outcome=~"permanent|transient"}[10m]))
          / sum by (job, provider) (rate(smsd_sends_total[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of sends to {{ $labels.provider }} fail."

      - alert: SmsdUnknownMessages
        expr: max by (job) (delta(smsd_messages{state="unknown"}[30m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Messages may or may not have gone out; see smsd export --state unknown.

      - alert: SmsdCallbacksRefused
        expr: sum by (job, provider, result) (rate(smsd_callbacks_total{result!="stored"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Callbacks for {{ $labels.provider }} are {{ $labels.result }}, so receipts and STOPs may be missed."

      - alert: SmsdDatabaseSlow
        expr: histogram_quantile(0.9, sum by (job, instance, le) (rate(smsd_database_write_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Writes from {{ $labels.instance }} take {{ $value | humanizeDuration }}."

      - alert: SmsdReloadRefused
        expr: smsd_config_last_reload_successful == 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new settings, and runs on the old ones."
