groups:
  - name: peerlane
    rules:
      - alert: PeerlaneCritical
        expr: peerlane_finding{severity="critical"}
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.id }}, which can hang jobs or corrupt data"
          description: "On the node, run: sudo peerlane check"

      - alert: PeerlaneWarning
        expr: peerlane_finding{severity="warning"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.id }}, and is slower than its hardware allows"
          description: "On the node, run: sudo peerlane check"

      - alert: PeerlaneUnknown
        expr: peerlane_finding{severity="unknown", id!="guest-hides-route"}
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} cannot be judged: {{ $labels.id }}"
          description: "Run: peerlane explain {{ $labels.id }}"

      - alert: PeerlaneGpuMissing
        expr: peerlane_gpus < max_over_time(peerlane_gpus[1d])
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has fewer GPUs than it had within a day"

      # A file that is no longer written would go on saying that all is well.
      - alert: PeerlaneStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?peerlane\\.prom"} > 1800
        labels:
          severity: warning
        annotations:
          summary: "Peerlane's metrics on {{ $labels.instance }} are over 30 minutes old"
