# For `promtool test rules`: each rule fires just over its threshold, and not just under it.
rule_files: [../../deploy/monitoring/alert-rules.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'belfry_runs_total{app="over",outcome="succeeded"}', values: 0+94x30 }
      - { series: 'belfry_runs_total{app="over",outcome="failed"}', values: 0+3x30 }
      - { series: 'belfry_runs_total{app="over",outcome="undelivered"}', values: 0+3x30 }
      - { series: 'belfry_runs_total{app="under",outcome="succeeded"}', values: 0+96x30 }
      - { series: 'belfry_runs_total{app="under",outcome="failed"}', values: 0+4x30 }
      - { series: 'belfry_runs_total{app="under",outcome="skipped"}', values: 0+50x30 }
      - { series: 'belfry_oldest_wait_seconds{app="over"}', values: 301+0x30 }
      - { series: 'belfry_oldest_wait_seconds{app="under"}', values: 299+0x30 }
      - { series: 'belfry_process_resident_memory_bytes{instance="over"}', values: 81+0x30 }
      - { series: 'belfry_process_resident_memory_bytes{instance="under"}', values: 79+0x30 }
      - { series: 'belfry_memory_limit_bytes{instance="over"}', values: 100+0x30 }
      - { series: 'belfry_memory_limit_bytes{instance="under"}', values: 100+0x30 }
    alert_rule_test:
      - eval_time: 25m
        alertname: BelfryFailureRateHigh
        exp_alerts:
          - exp_labels: { app: over, severity: warning }
            exp_annotations: { summary: 6% of the runs of over fail }
      - eval_time: 25m
        alertname: BelfryRunsDelayed
        exp_alerts:
          - exp_labels: { app: over, severity: warning }
            exp_annotations: { summary: A run of over has been due for 5m 1s }
      - eval_time: 25m
        alertname: BelfryMemoryHigh
        exp_alerts:
          - exp_labels: { instance: over, severity: warning }
            exp_annotations: { summary: Belfry over uses 81% of its memory limit }
