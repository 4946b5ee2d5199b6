{{- if .Values.serviceMonitor.enabled }}
{{- $_ := required "the ServiceMonitor needs secrets.BELFRY_METRICS_TOKEN" (or .Values.existingSecret .Values.secrets.BELFRY_METRICS_TOKEN) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "belfry.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "belfry.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials:
          name: {{ include "belfry.secretName" . }}
          key: BELFRY_METRICS_TOKEN
{{- end }}
