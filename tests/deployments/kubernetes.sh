# shellcheck shell=bash disable=SC2154
# A real API server takes deploy/kubernetes, and real controllers make its pods. run_pod.py does the
# kubelet's part, and this script that of KEDA's operator.
# shellcheck source=tests/deployments/common.sh
. "$root/tests/deployments/common.sh"

token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens.csv
openssl genrsa -out accounts.key 2048
etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    2>etcd.log &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir api --token-auth-file tokens.csv \
    --bind-address 127.0.0.1 --advertise-address 192.0.2.1 --endpoint-reconciler-type none \
    --service-cluster-ip-range 10.96.0.0/16 --service-account-issuer test \
    --service-account-key-file accounts.key --service-account-signing-key-file accounts.key 2>api.log &
export KUBECONFIG=$PWD/kubeconfig KUBECACHEDIR=$PWD/cache
{
    kubectl config set-cluster test --server https://127.0.0.1:6443 --certificate-authority api/apiserver.crt
    kubectl config set-credentials admin --token "$token"
    kubectl config set-context test --cluster test --user admin --namespace tabiya
    kubectl config use-context test
} >/dev/null
eventually kubectl get --raw /readyz
kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
    --controllers deployment,replicaset,statefulset,serviceaccount 2>controllers.log &
for kind in scaledobjects triggerauthentications; do
    kubectl create --filename "$KEDA/config/crd/bases/keda.sh_$kind.yaml"
    kubectl wait --for condition=established "crd/$kind.keda.sh"
done

deploy/new-secrets.sh deploy/kubernetes/.env
deploy/new-certificate.sh deploy/kubernetes coordinator.tabiya.svc localhost
kubectl apply --validate=strict --warnings-as-errors --kustomize deploy/kubernetes

has_pod() {
    [[ -n $(kubectl get pods --selector "app=$1" --output name) ]]
}
run_pod() {
    eventually has_pod "$1"
    python3 "$root/tests/deployments/run_pod.py" "$1"
}

# Asks what the ScaledObject says to ask, with the secrets that its TriggerAuthentication names.
scale_up() {
    local scaled url parameter name key
    scaled=$(kubectl get scaledobject worker --output json | jq .spec)
    kubectl get triggerauthentication "$(jq -r '.triggers[0].authenticationRef.name' <<<"$scaled")" --output json |
        jq -r '.spec.secretTargetRef[] | "\(.parameter) \(.name) \(.key)"' | while read -r parameter name key; do
        kubectl get secret "$name" --output json | jq -j --arg key "$key" '.data[$key] | @base64d' >"keda.$parameter"
    done
    url=$(jq -r '.triggers[0].metadata.url' <<<"$scaled")
    curl --fail --silent --noproxy '*' --cacert keda.ca --oauth2-bearer "$(cat keda.token)" \
        --resolve coordinator.tabiya.svc:7471:127.0.0.1 "$url" |
        jq --exit-status ".$(jq -r '.triggers[0].metadata.valueLocation' <<<"$scaled") > 0"
    kubectl scale --replicas 1 "deployment/$(jq -r .scaleTargetRef.name <<<"$scaled")"
    run_pod worker
}

kubectl scale --replicas 0 deployment/worker
run_pod redis
run_pod coordinator
connect deploy/kubernetes/.env deploy/kubernetes/tls.crt
exercise scale_up
