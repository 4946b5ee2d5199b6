apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "belfry.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "belfry.selector" . | nindent 6 }}
