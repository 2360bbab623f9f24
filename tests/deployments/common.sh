# shellcheck shell=bash disable=SC2154
# What each deployment is put through. It begins in an empty folder, with a copy of deploy/.

# A fresh runtime state, since the last step's containers ended with its namespaces.
mkdir -p "$work/run" "$work/libpod" "$work/step"
for folder in /run "$work/run" "$work/libpod" "$work/step"; do
    mount -t tmpfs tmpfs "$folder"
done
ip link set lo up
cd "$work/step" || exit
cp -R "$root/deploy" .
rm -rf deploy/{,kubernetes/}{.env,tls*}
podman run --rm --network none tabiya:latest cat /usr/local/bin/tabiya >tabiya
chmod +x tabiya

finish() {
    local status=$? container
    for container in $(podman ps --all --quiet); do
        [[ $status -eq 0 ]] || podman logs --names --tail 15 "$container"
    done
    podman rm --all --force --time 0 >/dev/null
    podman volume rm --all --force >/dev/null
    podman network prune --force >/dev/null
}
trap finish EXIT

eventually() {
    for _ in $(seq 300); do
        "$@" >/dev/null 2>&1 && return
        sleep 1
    done
    "$@"
}

# connect SECRETS CERTIFICATE
connect() {
    TABIYA_TOKEN=$(sed -n s/^TABIYA_ADMIN_TOKEN=//p "$1")
    export TABIYA_TOKEN TABIYA_TLS_CA=$2 TABIYA_COORDINATOR=https://localhost:7470
    eventually ./tabiya status
}

status_is() {
    ./tabiya status --json | jq --exit-status "$1"
}

# Starts a build for a device while there is no worker, and has the given command bring one.
exercise() {
    eventually status_is '.workers == [] and .queue.depth == 0'
    ./tabiya build --device fairymax --budget 8 --nodes 1000 --out book &
    local building=$!
    eventually status_is '.queue.depth > 0'
    "$@"
    wait $building
    ./tabiya match book/book.bin --device fairymax --rounds 4 --json | jq --exit-status '.books[0].games == 4'
    ./tabiya ingest - <"$root/tests/fixtures/store/games.pgn"
    eventually status_is '.queue.depth == 0 and .totals.failed == 0'
}

has_games() {
    ./tabiya query --json | jq --exit-status '.white + .draws + .black > 0'
}
