#!/bin/sh
# Writes a self-signed certificate for the host names, and its key, to tls.crt and tls.key in FOLDER.
# A FOLDER that is not there yet is made private in place of the key, so that a container's user can
# read the key when it is mounted alone.
set -eu
folder=${1:?usage: new-certificate.sh FOLDER NAME...}
: "${2:?usage: new-certificate.sh FOLDER NAME...}"
shift
if [ -e "$folder/tls.key" ]; then
    echo "$folder/tls.key exists already" >&2
    exit 1
fi
key_mode=600
if [ ! -d "$folder" ]; then
    mkdir -m 700 "$folder"
    key_mode=644
fi
names=$(printf 'DNS:%s,' "$@")
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj /CN=tabiya \
    -addext "subjectAltName=${names%,}" -addext basicConstraints=critical,CA:FALSE \
    -out "$folder/tls.crt" -keyout "$folder/tls.key"
chmod "$key_mode" "$folder/tls.key"
chmod 644 "$folder/tls.crt"
