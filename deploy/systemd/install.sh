#!/bin/sh
# Starts a coordinator with TLS and one worker on this machine. The two programs must be in
# /usr/local/bin, and Stockfish and Fairy-Max installed. Settings that are in /etc/tabiya stay.
set -eu
host=${1:?usage: install.sh HOST_NAME}
here=$(cd "$(dirname "$0")" && pwd)
id tabiya >/dev/null 2>&1 || useradd --system --home-dir /var/lib/tabiya tabiya
install -d -m 755 /etc/tabiya
cd /etc/tabiya
[ -e tabiya.toml ] || install -m 644 "$here/../tabiya.toml" .

umask 077
if [ ! -e coordinator.env ]; then
    "$here/../new-certificate.sh" . "$host" localhost
    chown tabiya tls.key
    "$here/../new-secrets.sh" coordinator.env
    sed -i /^REDIS_/d coordinator.env
    cat >>coordinator.env <<END
TABIYA_CONFIG=/etc/tabiya/tabiya.toml
TABIYA_LISTEN=0.0.0.0:7470
TABIYA_HTTP=0.0.0.0:7471
TABIYA_TLS_CERT=/etc/tabiya/tls.crt
TABIYA_TLS_KEY=/etc/tabiya/tls.key
TABIYA_WORKERS=0
END
    cat >worker.env <<END
TABIYA_CONFIG=/etc/tabiya/tabiya.toml
TABIYA_COORDINATOR=https://$host:7470
TABIYA_TLS_CA=/etc/tabiya/tls.crt
TABIYA_TOKEN=$(sed -n s/^TABIYA_WORK_TOKEN=//p coordinator.env)
END
fi

install -m 644 "$here"/*.service /etc/systemd/system
systemctl daemon-reload
systemctl enable tabiya tabiya-worker
systemctl restart tabiya tabiya-worker
