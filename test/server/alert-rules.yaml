# For `promtool test rules`: no alert in good times, and all ten once the troubles have begun.
rule_files: [../../deploy/prometheus-rules.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="paydraw", instance="1"}', values: 1x60 0x20 }
      - { series: 'payment_router_degraded{job="paydraw", instance="2"}', values: 0x60 1x20 }
      - { series: 'payment_router_table_version{job="paydraw", instance="2"}', values: 1x80 }
      - { series: 'payment_router_table_version{job="paydraw", instance="3"}', values: 1x60 2x20 }
      - { series: 'payment_router_events_total{job="paydraw", type="storeReset"}', values: 0x70 1x10 }
      - { series: 'payment_router_events_total{job="paydraw", type="capExceeded"}', values: 0x70 1x10 }
      - { series: 'payment_router_events_total{job="paydraw", type="doublePayment"}', values: 0x70 1x10 }
      - { series: 'payment_channel_state{job="paydraw", channel="a", state="active"}', values: 1x60 0x20 }
      - { series: 'payment_channel_state{job="paydraw", channel="a", state="ejected"}', values: 0x60 1x20 }
      - { series: 'payment_channel_success_rate{job="paydraw", channel="a"}', values: 0.4x60 0.1x20 }
      - { series: 'payment_channel_outcomes_total{job="paydraw", channel="a"}', values: 0+60x80 }
      - { series: 'payment_channel_cap_used{job="paydraw", channel="a"}', values: 50x60 95x20 }
      - { series: 'payment_channel_cap_limit{job="paydraw", channel="a"}', values: 100x80 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 60m, exp_samples: [] }
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 75m
        exp_samples: [{ labels: "{}", value: 10 }]
