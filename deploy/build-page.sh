#!/usr/bin/env bash
# Builds the web page, which the next `cargo build` embeds, and then runs any npm scripts named.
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
# A page that is built again makes Cargo compile the whole coordinator again.
if [[ ! -d dist || -n $(find src build.js package-lock.json -newer dist) ]]; then
    npm run build
    touch dist
fi
for script in "$@"; do
    npm run "$script"
done
