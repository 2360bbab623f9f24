# One image for the coordinator and the workers, so that both have the same release and engines.
# Build it from the root of the checkout: docker build -f deploy/Dockerfile -t tabiya .

FROM rust:1.95-bookworm AS binaries
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    cargo build --release --locked --package tabiya --features worker \
    && cp target/release/tabiya target/release/tabiya-worker /usr/local/bin/

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl fairymax stockfish \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --home-dir /var/lib/tabiya --create-home tabiya
COPY --from=binaries /usr/local/bin/tabiya /usr/local/bin/tabiya-worker /usr/local/bin/
COPY --chmod=644 deploy/tabiya.toml /etc/tabiya.toml
USER 10001
WORKDIR /var/lib/tabiya
ENV TABIYA_CONFIG=/etc/tabiya.toml TABIYA_STORE=/var/lib/tabiya/store TABIYA_LOG_FORMAT=json
EXPOSE 7470 7471
# It needs the three tokens, and TABIYA_TLS_CERT with TABIYA_TLS_KEY or else TABIYA_TRUSTED_LINK.
CMD ["tabiya", "serve", "--listen", "0.0.0.0:7470", "--http", "0.0.0.0:7471"]
