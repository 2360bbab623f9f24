# One image for the coordinator and the workers, so that both have the same release and engine.
# Build it from the root of the checkout: docker build -f deploy/Dockerfile -t tabiya .

FROM rust:1.95-bookworm AS binaries
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package tabiya --package tabiya-worker

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl stockfish \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --home-dir /var/lib/tabiya --create-home tabiya
COPY --from=binaries /src/target/release/tabiya /src/target/release/tabiya-worker /usr/local/bin/
USER 10001
WORKDIR /var/lib/tabiya
ENV TABIYA_STORE=/var/lib/tabiya/store TABIYA_LOG_FORMAT=json
EXPOSE 7470 7471
# It needs the three tokens, and TABIYA_TLS_CERT with TABIYA_TLS_KEY or else TABIYA_TRUSTED_LINK.
CMD ["tabiya", "serve", "--listen", "0.0.0.0:7470", "--http", "0.0.0.0:7471"]
