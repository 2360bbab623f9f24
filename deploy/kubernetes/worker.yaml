# KEDA sets the number of replicas. A worker that is scaled away hands its jobs back.
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: tabiya
          command: [tabiya-worker, --coordinator, "https://coordinator.tabiya.svc:7470", --slots, "4"]
          env:
            - {name: TABIYA_TLS_CA, value: /etc/tabiya/tls.crt}
            - name: TABIYA_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: TABIYA_TOKEN
              valueFrom:
                secretKeyRef: {name: tabiya, key: TABIYA_WORK_TOKEN}
          resources:
            requests: {cpu: "4", memory: 2Gi}
          volumeMounts:
            - {name: tls, mountPath: /etc/tabiya, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: tls
          secret:
            secretName: tabiya
            items: [{key: tls.crt, path: tls.crt}]
