# deploy/new-secrets.sh deploy/kubernetes/.env
# deploy/new-certificate.sh deploy/kubernetes coordinator.tabiya.svc localhost
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tabiya
resources: [namespace.yaml, redis.yaml, coordinator.yaml, worker.yaml, scaling.yaml]
secretGenerator:
  - name: tabiya
    envs: [.env]
    files: [tls.crt, tls.key]
    # KEDA's reference to the secret would not follow a new name.
    options: {disableNameSuffixHash: true}
images:
  # Name the image that you built from deploy/Dockerfile and pushed.
  - {name: tabiya, newName: registry.example.com/tabiya, newTag: 0.1.0}
