apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "belfry.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "belfry.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "belfry.selector" . | nindent 8 }}
      annotations:
        checksum/secrets: {{ .Values.secrets | toJson | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      # A service named belfry would otherwise set BELFRY_PORT to tcp://...
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "belfry.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: belfry
          image: "{{ required "set image.repository" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - secretRef:
                name: {{ include "belfry.secretName" . }}
          env:
            # Named as well, so that a secret without it stops the pod: each would otherwise run alone on SQLite.
            - name: BELFRY_DATABASE
              valueFrom:
                secretKeyRef:
                  name: {{ include "belfry.secretName" . }}
                  key: BELFRY_DATABASE
            - name: BELFRY_ZONE
              value: {{ required "set zone, such as Asia/Shanghai" .Values.zone | quote }}
            {{- range $name, $value := .Values.env }}
            - name: {{ $name | quote }}
              value: {{ $value | quote }}
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          # Not /readyz: a node that is restarted during a database outage loses the results that it holds.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop:
              # Lets the services stop sending before the port closes.
              exec: { command: [sleep, "5"] }
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /tmp, subPath: tmp }
            - { name: scratch, mountPath: /data/belfry, subPath: data }
      volumes:
        - name: scratch
          emptyDir: {}
