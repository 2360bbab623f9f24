apiVersion: v1
kind: Namespace
metadata:
  name: tabiya
  labels: {pod-security.kubernetes.io/enforce: restricted}
