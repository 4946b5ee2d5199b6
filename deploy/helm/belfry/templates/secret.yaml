{{- if not .Values.existingSecret }}
{{- $_ := required "set secrets.BELFRY_DATABASE, or existingSecret" .Values.secrets.BELFRY_DATABASE }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "belfry.metadata" . | nindent 2 }}
data:
  {{- range $name, $value := .Values.secrets }}
  {{- if not (kindIs "string" $value) }}{{ fail (printf "put secrets.%s in quotes, or use --set-string" $name) }}{{ end }}
  {{- if $value }}
  {{ $name }}: {{ b64enc $value | quote }}
  {{- end }}
  {{- end }}
{{- end }}
