# Prometheus alert rules for aftercart. The thresholds are a starting point.
groups:
  - name: aftercart
    rules:
      - alert: AftercartUnknownWrite
        expr: max(aftercart_queue_length{queue="unknown_writes"}) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: The shop has not confirmed a change. Its order is blocked until staff settle it.}
      - alert: AftercartApprovalWaiting
        expr: max(aftercart_queue_age_seconds{queue="approvals"}) > 24 * 3600
        labels: {severity: ticket}
        annotations: {summary: An approval has waited for over a day.}
      - alert: AftercartTicketWaiting
        expr: max(aftercart_queue_age_seconds{queue="tickets"}) > 4 * 3600
        labels: {severity: ticket}
        annotations: {summary: A ticket has been open for over four hours.}
      - alert: AftercartWebhooksStuck
        expr: max(aftercart_queue_age_seconds{queue="webhooks"}) > 900
        labels: {severity: page}
        annotations: {summary: The shop has not taken a webhook for 15 minutes.}
      - alert: AftercartToolErrors
        expr: >
          sum by (tool) (rate(aftercart_tool_errors_total{code=~"timeout|unavailable|circuit_open|internal"}[5m]))
          / sum by (tool) (rate(aftercart_tool_seconds_count[5m])) > 0.05
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Over 5% of calls to {{ $labels.tool }} are failing."}
      - alert: AftercartModelUnusable
        expr: >
          sum(rate(aftercart_flags_total{flag=~"llm_failed|over_budget"}[10m]))
          / sum(rate(aftercart_turn_seconds_count[10m])) > 0.05
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "The model is down or over budget, so the local tier is answering alone."}
      - alert: AftercartSpending
        expr: sum(increase(aftercart_cost_usd_total[1h])) > 5
        labels: {severity: ticket}
        annotations: {summary: Over 5 US dollars went on models in an hour.}
      - alert: AftercartLongTasks
        expr: histogram_quantile(0.95, sum by (le, intent) (rate(aftercart_task_steps_bucket[30m]))) > 30
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.intent }} is taking unusually many steps."}
      - alert: AftercartSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(aftercart_turn_seconds_bucket[10m]))) > 5
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: One turn in twenty takes over five seconds.}
      - alert: AftercartServerErrors
        expr: sum(rate(aftercart_http_seconds_count{status=~"5.."}[5m])) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: Requests are failing.}
