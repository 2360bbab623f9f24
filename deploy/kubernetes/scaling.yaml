# One four-slot worker for every four open jobs. An ingest keeps only about two jobs open for each
# slot that exists, so a target of eight or more would never let it grow. Redis holds only the head
# of each run's jobs, so the depth comes from the coordinator, which also counts a run that waits
# for its first worker.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 0
  maxReplicaCount: 16
  pollingInterval: 10
  cooldownPeriod: 300
  triggers:
    - type: metrics-api
      metadata:
        url: https://coordinator.tabiya.svc:7471/api/status
        valueLocation: queue.depth
        targetValue: "4"
        authMode: bearer
      authenticationRef: {name: read-token}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: read-token}
spec:
  secretTargetRef:
    - {parameter: token, name: tabiya, key: TABIYA_READ_TOKEN}
    - {parameter: ca, name: tabiya, key: tls.crt}
