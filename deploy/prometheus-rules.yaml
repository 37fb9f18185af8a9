# Scrape each pool as a job of its own, whose name starts with "paydraw".
groups:
  - name: paydraw
    rules:
      - alert: PaydrawInstanceDown
        expr: up{job=~"paydraw.*"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"

      - alert: PaydrawStoreUnreachable
        expr: payment_router_degraded == 1
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} routes from its snapshot, and sends no webhook alerts"

      - alert: PaydrawStoreLostData
        expr: sum by (job) (increase(payment_router_events_total{type="storeReset"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: The store lost its data, and with it the record of open payments

      - alert: PaydrawHistoryLost
        expr: max by (job) (payment_router_history_lost) == 1
        labels: { severity: critical }
        annotations:
          summary: Payments that may have been routed before a loss of data are refused until it is accepted

      - alert: PaydrawTablesDiffer
        expr: max by (job) (payment_router_table_version) != min by (job) (payment_router_table_version)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Instances draw from different versions of the table

      # A channel of weight 0 takes no payment, whatever its state.
      - alert: PaydrawNoChannel
        expr: |
          max by (job) (
            payment_channel_state{state=~"active|recovering"} * ignoring (state) group_left payment_channel_table_weight
          ) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No channel is open, healthy and of a weight above 0

      - alert: PaydrawChannelEjected
        expr: max by (job, channel) (payment_channel_state{state="ejected"}) == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Channel {{ $labels.channel }} is ejected"

      # Compares with the channel's own average over a day, and needs 100 outcomes in ten minutes.
      - alert: PaydrawSuccessRateFell
        expr: |
          avg by (job, channel) (payment_channel_success_rate)
            < 0.8 * avg by (job, channel) (avg_over_time(payment_channel_success_rate[1d]))
          and sum by (job, channel) (increase(payment_channel_outcomes_total[10m])) >= 100
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Channel {{ $labels.channel }} succeeds only {{ $value | humanizePercentage }} of the time"

      # A channel whose orders are not paid at all is ejected. This catches one that is only partly blocked.
      - alert: PaydrawConversionFell
        expr: |
          avg by (job, channel) (payment_channel_conversion_rate)
            < 0.7 * avg by (job, channel) (avg_over_time(payment_channel_conversion_rate[1d]))
          and sum by (job, channel) (increase(payment_channel_outcomes_total{outcome="pending"}[30m])) >= 50
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of the orders on channel {{ $labels.channel }} are paid"

      - alert: PaydrawPayersSlowed
        expr: |
          avg by (job, channel) (payment_channel_time_to_pay_median_seconds)
            > 3 * avg by (job, channel) (avg_over_time(payment_channel_time_to_pay_median_seconds[1d]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Orders on channel {{ $labels.channel }} take {{ $value | humanizeDuration }} to be paid, or their callbacks are late"

      - alert: PaydrawCapNearlyUsed
        expr: max by (job, channel, per, unit) (payment_channel_cap_used / payment_channel_cap_limit) > 0.9
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Channel {{ $labels.channel }} has used {{ $value | humanizePercentage }} of its cap for the {{ $labels.per }}"

      - alert: PaydrawCapExceeded
        expr: sum by (job) (increase(payment_router_events_total{type="capExceeded"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A channel went past a cap

      - alert: PaydrawDoublePayment
        expr: sum by (job) (increase(payment_router_events_total{type="doublePayment"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: An order was paid twice; GET /v1/events names it

      - alert: PaydrawWrongAmount
        expr: sum by (job) (increase(payment_router_events_total{type="wrongAmount"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: A provider says that an order was paid with another amount; GET /v1/events names it
