apiVersion: v1
kind: Service
metadata:
  {{- include "belfry.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "belfry.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
---
# While the database is down no node is ready, yet each takes results and holds them. Most executors never send a
# result twice, so this service goes on reaching the nodes. Give executors both addresses, or this one alone.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "belfry.name" . | trunc 56 }}-always
spec:
  publishNotReadyAddresses: true
  selector:
    {{- include "belfry.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
