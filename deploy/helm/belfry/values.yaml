image:
  # Required: where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # The chart's appVersion.
  tag: ""
  pullSecrets: []

replicas: 2

# Required: the time zone of jobs that name none, such as Asia/Shanghai.
zone: ""

# A Secret of your own, whose keys are BELFRY_ variables. It must have BELFRY_DATABASE.
existingSecret: ""

# Or else the chart makes one of these. Quote every value.
secrets:
  # Required: a mysql:// or postgres:// URL.
  BELFRY_DATABASE: ""
  # Each of these two is otherwise generated, and shown once in the log of one pod.
  BELFRY_ADMIN_PASSWORD: ""
  BELFRY_EXECUTOR_TOKEN: ""
  # The ServiceMonitor needs it.
  BELFRY_METRICS_TOKEN: ""

# Settings that are no secret, such as BELFRY_PUBLIC_URL and BELFRY_TRUSTED_PROXIES.
env: {}

service:
  type: ClusterIP
  port: 8080

resources:
  requests:
    cpu: 250m
    memory: 512Mi
  limits:
    memory: 2Gi

disruptionBudget:
  maxUnavailable: 1

serviceMonitor:
  # Needs the Prometheus Operator.
  enabled: false
  interval: 30s
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
