#!/usr/bin/env bash
# Starts each deployment of deploy/, and has it build for a device and play a match over TLS.
#
#     sudo -E tests/deployments.sh [image] [compose] [kubernetes] [systemd]
#
# It needs Debian 12, and no Docker engine or image registry. Its images, containers and networks
# are its own. KEDA names a checkout of github.com/kedacore/keda, for its definitions of resources.
# WORK may name a folder that keeps the images and the compiler's cache for another run.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
[[ $# -gt 0 ]] || set -- image compose kubernetes systemd
[[ " $* " != *" kubernetes "* ]] || : "${KEDA:?name a checkout of KEDA}"
work=${WORK:-$(mktemp -d)}
[[ -n ${WORK:-} ]] || trap 'rm -rf --one-file-system "$work"' EXIT
mkdir -p "$work/tmp"

"$root/deploy/install-packages.sh" buildah podman runc catatonit netavark aardvark-dns iptables iproute2 debootstrap \
    curl jq openssl
[[ -d $work/tools ]] || micromamba create --quiet --yes --prefix "$work/tools" --channel conda-forge \
    docker-compose etcd kubernetes-client kubernetes-server

cat >"$work/storage.conf" <<END
[storage]
driver = "overlay"
graphroot = "$work/storage"
runroot = "$work/run"
END
cat >"$work/containers.conf" <<END
[containers]
default_ulimits = ["nofile=$(ulimit -Hn):$(ulimit -Hn)", "nproc=4096:4096"]
log_driver = "k8s-file"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
tmp_dir = "$work/libpod"
[network]
network_backend = "netavark"
network_config_dir = "$work/networks"
END
export CONTAINERS_STORAGE_CONF=$work/storage.conf CONTAINERS_CONF=$work/containers.conf TMPDIR=$work/tmp
export PATH=$PATH:$work/tools/bin root work

for step in "$@"; do
    echo "== $step"
    # Only the image needs the network outside. Whatever a step starts ends with its namespaces.
    own=(--mount --pid --fork --kill-child --mount-proc)
    [[ $step == image ]] || own+=(--net)
    unshare "${own[@]}" bash -euo pipefail "$root/tests/deployments/$step.sh"
done
echo "all passed"
