rule_files: [../../../examples/alerts.yml]
tests:
  # Healthy for half an hour, and then everything goes wrong.
  - interval: 1m
    input_series:
      - {series: 'up{job="smsd"}', values: 1x30 0x30}
      - {series: 'smsd_database_up', values: 1x30 0x30}
      - {series: 'smsd_config_last_reload_successful', values: 1x30 0x30}
      - {series: 'smsd_provider_state{provider="a",state="ok"}', values: 1x30 0x30}
      - {series: 'smsd_provider_state{provider="a",state="held"}', values: 0x30 1x30}
      - {series: 'smsd_queue_waiting_messages{reason="paused"}', values: 9x61}
      - {series: 'smsd_queue_waiting_messages{reason="no_route"}', values: _x31 9x30}
      - {series: 'smsd_queue_age_seconds', values: 60x30 4000x30}
      - {series: 'smsd_messages{state="unknown"}', values: 5x30 6x30}
      - {series: 'smsd_sends_total{provider="a",outcome="accepted"}', values: 0+100x61}
      - {series: 'smsd_sends_total{provider="a",outcome="transient"}', values: 0+1x30 100+100x30}
      - {series: 'smsd_callbacks_total{provider="a",result="stored"}', values: 0+100x61}
      - {series: 'smsd_callbacks_total{provider="a",result="forged"}', values: 0x30 1+1x30}
      - {series: 'smsd_database_write_duration_seconds_bucket{le="0.01"}', values: 0+10x30 300x30}
      - {series: 'smsd_database_write_duration_seconds_bucket{le="5"}', values: 0+10x61}
      - {series: 'smsd_database_write_duration_seconds_bucket{le="+Inf"}', values: 0+10x61}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 29m, exp_samples: []}
      - expr: 'count(ALERTS{alertstate="firing"})'
        eval_time: 55m
        exp_samples: [{labels: '{}', value: 10}]
