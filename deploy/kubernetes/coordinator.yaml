# One replica: a store admits one process.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: coordinator}
spec:
  serviceName: coordinator
  replicas: 1
  selector:
    matchLabels: {app: coordinator}
  template:
    metadata:
      labels: {app: coordinator}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: coordinator
          image: tabiya
          env:
            - {name: TABIYA_WORKERS, value: "0"}
            # With an engine of its own to go by, it queues searches while there is no worker.
            - {name: TABIYA_ENGINE, value: /usr/games/stockfish}
            - {name: TABIYA_TLS_CERT, value: /etc/tabiya/tls.crt}
            - {name: TABIYA_TLS_KEY, value: /etc/tabiya/tls.key}
            - name: TABIYA_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: tabiya, key: TABIYA_READ_TOKEN}
            - name: TABIYA_WORK_TOKEN
              valueFrom:
                secretKeyRef: {name: tabiya, key: TABIYA_WORK_TOKEN}
            - name: TABIYA_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: tabiya, key: TABIYA_ADMIN_TOKEN}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: tabiya, key: REDIS_PASSWORD}
            - {name: TABIYA_REDIS, value: "redis://:$(REDIS_PASSWORD)@redis"}
          ports:
            - {name: grpc, containerPort: 7470}
            - {name: http, containerPort: 7471}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            timeoutSeconds: 10
          resources:
            requests: {cpu: "1", memory: 3Gi}
          volumeMounts:
            - {name: store, mountPath: /var/lib/tabiya}
            - {name: scratch, mountPath: /tmp}
            - {name: tls, mountPath: /etc/tabiya, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - {name: scratch, emptyDir: {}}
        - name: tls
          secret:
            secretName: tabiya
            items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
  volumeClaimTemplates:
    - metadata: {name: store}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
---
apiVersion: v1
kind: Service
metadata: {name: coordinator}
spec:
  selector: {app: coordinator}
  ports:
    - {name: grpc, port: 7470}
    - {name: http, port: 7471}
