# Expects the workers under the scrape job "gavel".
groups:
  - name: gavel
    rules:
      - alert: GavelDown
        expr: absent(up{job="gavel"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gavel process answers. Events are kept, but nothing is decided.

      - alert: GavelPartitionStopped
        # Only a partition that is being processed is reported.
        expr: group by (partition) (last_over_time(gavel_consumer_lag[1d])) unless group by (partition) (gavel_consumer_lag)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is processing partition {{ $labels.partition }}. /readyz says why; check NATS and its disks.

      - alert: GavelBehind
        expr: max by (partition) (gavel_consumer_lag) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Partition {{ $labels.partition }} is {{ $value }} events behind. Add workers, or split its busiest pipeline.

      - alert: GavelReviewsTimeOut
        expr: |
          sum by (pipeline) (increase(gavel_decisions_total{trigger="timeout"}[30m])) >= 5
          and sum by (pipeline) (rate(gavel_decisions_total{trigger="timeout"}[30m])) / sum by (pipeline) (rate(gavel_decisions_total[30m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of the reviews in {{ $labels.pipeline }} time out. A judge may be down; see gavel judges.

      - alert: GavelEventsRefused
        expr: sum by (pipeline, code) (increase(gavel_refusals_total{code!="late"}[15m])) >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Events in {{ $labels.pipeline }} are refused as {{ $labels.code }}. Each refusal names its sender and the remedy.

      - alert: GavelPublisherBehind
        expr: max by (publisher) (gavel_publisher_lag) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The publisher {{ $labels.publisher }} has not caught up for 15 minutes. See gavel publishers.

      - alert: GavelEventsParked
        expr: max by (publisher) (gavel_publisher_parked) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The publisher {{ $labels.publisher }} has given up on {{ $value }} events. See gavel publishers.
