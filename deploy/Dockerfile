# From the repository's root: docker build -f deploy/Dockerfile -t driftflake .
FROM rust:1.100-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --locked --release -p driftflake-cli

# It has glibc, the trusted authorities and time zones, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/driftflake /usr/local/bin/driftflake
EXPOSE 8080
# Set DRIFTFLAKE_STORE and DRIFTFLAKE_TOKEN. A fixed worker number is not for containers.
ENTRYPOINT ["driftflake", "serve", "--listen", "0.0.0.0:8080"]
