# deploy/new-secrets.sh deploy/.env
# deploy/new-certificate.sh deploy/tls coordinator localhost
# docker compose -f deploy/compose.yaml up --build --scale worker=4
name: tabiya

services:
  redis:
    image: redis:7.2-bookworm
    # The store is the truth, so Redis needs no persistence.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/new-secrets.sh deploy/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
    restart: unless-stopped

  coordinator:
    image: tabiya
    build: {context: .., dockerfile: deploy/Dockerfile}
    environment:
      TABIYA_WORKERS: "0"
      TABIYA_ENGINE: /usr/games/stockfish
      TABIYA_REDIS: redis://:${REDIS_PASSWORD}@redis
      TABIYA_READ_TOKEN: ${TABIYA_READ_TOKEN:?}
      TABIYA_WORK_TOKEN: ${TABIYA_WORK_TOKEN:?}
      TABIYA_ADMIN_TOKEN: ${TABIYA_ADMIN_TOKEN:?}
      TABIYA_TLS_CERT: /run/secrets/certificate
      TABIYA_TLS_KEY: /run/secrets/key
    secrets: [certificate, key]
    ports: ["127.0.0.1:7470:7470", "127.0.0.1:7471:7471"]
    volumes: ["store:/var/lib/tabiya"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --cacert, /run/secrets/certificate, "https://localhost:7471/readyz"]
      interval: 10s
    depends_on:
      redis: {condition: service_healthy}
    restart: unless-stopped

  worker:
    image: tabiya
    pull_policy: never
    command: [tabiya-worker, --coordinator, "https://coordinator:7470", --slots, "2"]
    environment:
      TABIYA_TOKEN: ${TABIYA_WORK_TOKEN:?}
      TABIYA_TLS_CA: /run/secrets/certificate
    secrets: [certificate]
    depends_on: [coordinator]
    init: true
    restart: unless-stopped

secrets:
  certificate: {file: tls/tls.crt}
  key: {file: tls/tls.key}

volumes:
  store:
