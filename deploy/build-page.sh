#!/usr/bin/env bash
# Runs the named npm scripts of the web page, by default `build`. That one writes
# coordinator/web/dist, which is committed, and which the next `cargo build` embeds.
set -euo pipefail
deploy=$(cd "$(dirname "$0")" && pwd)
cd "$deploy/../coordinator/web"

command -v npm >/dev/null || "$deploy/install-packages.sh" npm
# Debian 12 and Ubuntu 24.04 have Node 18, which is too old, so npm fetches a newer one beside it.
if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2011))'; then
    npm install --silent --prefix ../../.node node@22
    PATH=$PWD/../../.node/node_modules/.bin:$PATH
fi
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
for script in "${@:-build}"; do
    npm run "$script"
done
