{{- define "belfry.name" -}}
{{- ternary .Release.Name (printf "%s-belfry" .Release.Name) (contains "belfry" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "belfry.secretName" -}}
{{- .Values.existingSecret | default (include "belfry.name" .) -}}
{{- end -}}

{{- define "belfry.selector" -}}
app.kubernetes.io/name: belfry
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "belfry.metadata" -}}
name: {{ include "belfry.name" . }}
labels:
  {{- include "belfry.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
