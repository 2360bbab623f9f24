# shellcheck shell=bash disable=SC2154
# Docker Compose runs deploy/compose.yaml, with Podman as its engine.
# shellcheck source=tests/deployments/common.sh
. "$root/tests/deployments/common.sh"

export DOCKER_HOST=unix://$PWD/podman.sock
podman system service --time 0 "$DOCKER_HOST" &
eventually test -S podman.sock
compose() {
    docker-compose --progress quiet --file deploy/compose.yaml "$@"
}

deploy/new-secrets.sh deploy/.env
deploy/new-certificate.sh deploy/tls coordinator localhost
compose create --no-build redis coordinator
# Podman leaves the timing of health checks to systemd, which is not here.
for service in redis coordinator; do
    podman start "tabiya-$service-1"
    eventually podman healthcheck run "tabiya-$service-1"
done
connect deploy/.env deploy/tls/tls.crt
exercise compose up --detach --no-build --no-recreate --scale worker=2
eventually status_is '.workers | length == 2'

compose restart coordinator
eventually has_games
eventually status_is '.workers | length == 2'
