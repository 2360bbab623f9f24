# shellcheck shell=bash disable=SC2154
# Debian's systemd is the first process of a container, and runs the units with their sandboxes.
# shellcheck source=tests/deployments/common.sh
. "$root/tests/deployments/common.sh"

podman run --rm --network none tabiya cat /usr/local/bin/tabiya-worker >tabiya-worker
chmod +x tabiya-worker
podman run --detach --name machine --network host --systemd always --cap-add SYS_ADMIN,MKNOD \
    --volume "$PWD/deploy:/deploy:ro" --volume "$PWD/tabiya:/usr/local/bin/tabiya:ro" \
    --volume "$PWD/tabiya-worker:/usr/local/bin/tabiya-worker:ro" localhost/systemd /lib/systemd/systemd
inside() {
    podman exec machine "$@"
}
eventually inside systemctl is-active multi-user.target
inside /deploy/systemd/install.sh localhost
inside systemd-analyze verify tabiya.service tabiya-worker.service
podman cp machine:/etc/tabiya etc
connect etc/coordinator.env etc/tls.crt
eventually status_is '.workers | length == 1'

# In a container systemd goes on without a sandbox that it cannot set up, so look for each.
for unit in tabiya tabiya-worker; do
    process=/proc/$(inside systemctl show --property MainPID --value $unit)
    inside grep -q '^NoNewPrivs:.1' "$process/status"
    inside grep -q '^CapBnd:.0*$' "$process/status"
    inside grep -Eq '^([^ ]+ ){4}/ ro' "$process/mountinfo"
done

inside systemctl stop tabiya-worker
exercise inside systemctl start tabiya-worker

inside systemctl kill --signal KILL tabiya
eventually has_games
eventually status_is '.workers | length == 1'
inside systemctl show --property NRestarts tabiya | grep -x NRestarts=1
