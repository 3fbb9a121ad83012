FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/smsd ./cmd/smsd \
    && mkdir /out/data

# Root certificates, /tmp and a user without privileges, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/smsd /usr/bin/smsd
COPY --from=build --chown=nonroot:nonroot /out/data /var/lib/smsd
# The config sits beside the data, so that a relative SQLite path lands on the volume.
ENV SMSD_CONFIG=/var/lib/smsd/config.toml
WORKDIR /var/lib/smsd
VOLUME /var/lib/smsd
EXPOSE 8025
ENTRYPOINT ["/usr/bin/smsd"]
CMD ["run"]
