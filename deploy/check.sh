#!/bin/sh
# Checks the files in this folder, each with its own checker, and starts nothing. It needs
# docker-compose, kustomize, kubernetes-validate, dockerfile-utils and systemd-analyze.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/." "$scratch/deploy"
cd "$scratch/deploy"
rm -f .env kubernetes/.env kubernetes/tls.*
./new-secrets.sh .env
./new-secrets.sh kubernetes/.env
./new-certificate.sh kubernetes coordinator.tabiya.svc

dockerfile-utils lint Dockerfile
docker-compose --file compose.yaml config --quiet
kustomize build kubernetes >all.yaml
kubernetes-validate --strict all.yaml
# systemd-analyze wants the programs to exist.
sed -i 's|/usr/local/bin/tabiya[a-z-]*|/bin/true|' systemd/*.service
systemd-analyze verify --recursive-errors=no systemd/*.service
echo "all checks passed"
