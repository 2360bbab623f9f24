# shellcheck shell=bash disable=SC2154
# Builds deploy/Dockerfile. Debian's packages and this machine's Rust stand in for Docker Hub's images.

# stand_in IMAGE PACKAGES [SOURCE DESTINATION]...
stand_in() {
    local image=$1 packages=$2 container
    shift 2
    ! podman image exists "$image" || return 0
    container=$(buildah from --pull-never debian:bookworm-slim)
    buildah run --network host "$container" \
        sh -c "apt-get update -qq && apt-get install -qq --no-install-recommends $packages" >/dev/null
    for (( ; $# > 0; )); do
        buildah copy --quiet "$container" "$1" "$2"
        shift 2
    done
    buildah config --env CARGO_HOME=/usr/local/cargo "$container"
    buildah commit --quiet --rm "$container" "$image"
}

if ! podman image exists docker.io/library/debian:bookworm-slim; then
    [[ -d $work/base ]] || debootstrap --variant=minbase bookworm "$work/base" >/dev/null
    rm -f "$work"/base/var/cache/apt/archives/*.deb
    container=$(buildah from scratch)
    buildah copy --quiet "$container" "$work/base" /
    buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
    buildah commit --quiet --rm "$container" docker.io/library/debian:bookworm-slim
fi
rust=$(rustc --print sysroot)
certificates=/etc/ssl/certs/ca-certificates.crt
stand_in docker.io/library/rust:1.95-bookworm "gcc libc6-dev" \
    "$rust/bin" /usr/local/bin "$rust/lib" /usr/local/lib "$certificates" "$certificates"

buildah build --pull-never --network host --file "$root/deploy/Dockerfile" \
    --ignorefile "$root/deploy/Dockerfile.dockerignore" --tag docker.io/library/tabiya "$root"
for program in tabiya tabiya-worker; do
    podman run --rm --network none tabiya $program --version
done

stand_in docker.io/library/redis:7.2-bookworm redis-server
stand_in localhost/systemd "systemd dbus ca-certificates curl openssl fairymax stockfish"
