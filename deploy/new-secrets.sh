#!/bin/sh
# Writes fresh tokens and a Redis password to a new file that only its owner can read.
set -euC
umask 077
file=${1:?usage: new-secrets.sh FILE}
for name in TABIYA_READ_TOKEN TABIYA_WORK_TOKEN TABIYA_ADMIN_TOKEN REDIS_PASSWORD; do
    secret=$(openssl rand -hex 24)
    echo "$name=$secret"
done >"$file"
