# Written for the legacy builder as well as BuildKit: no mounts, no heredocs.
ARG BASE_IMAGE=debian:bookworm-slim
ARG GO_IMAGE=golang:1.26-bookworm

FROM ${BASE_IMAGE} AS browser
ARG PINS=exact
COPY images/pins.env images/install.sh /usr/share/reprobox/
RUN sh /usr/share/reprobox/install.sh "$PINS" \
 && useradd --uid 10001 --user-group --home-dir /tmp --no-create-home --no-log-init reprobox \
 && install -d -o reprobox -g reprobox -m 700 /data

FROM ${GO_IMAGE} AS modules
ENV CGO_ENABLED=0 GOFLAGS="-trimpath -buildvcs=false"
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

FROM modules AS imports
COPY . .
RUN go list -deps -f '{{if not (and .Module .Module.Main)}}{{.ImportPath}}{{end}}' ./cmd/reprobox >/imports \
 && sort -o /imports /imports

# This layer is compiled again only when the list of imported packages changes.
FROM modules AS dependencies
COPY --from=imports /imports /imports
RUN xargs go build </imports

FROM dependencies AS build
COPY . .
ARG VERSION
RUN go build -ldflags "-s -w ${VERSION:+-X main.buildVersion=$VERSION}" -o /reprobox ./cmd/reprobox

FROM browser
LABEL org.opencontainers.image.title="reprobox" \
      org.opencontainers.image.description="A replay appliance for web bugs" \
      org.opencontainers.image.licenses="Apache-2.0"
ENV REPROBOX_HOME=/data REPROBOX_LISTEN=0.0.0.0:8420 HOME=/tmp
USER 10001:10001
WORKDIR /tmp
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=10s --timeout=25s --start-period=30s CMD ["reprobox", "health"]
ENTRYPOINT ["tini", "--", "reprobox-entrypoint"]
CMD ["serve"]
COPY images/seccomp.json /usr/share/reprobox/
COPY images/entrypoint.sh /usr/local/bin/reprobox-entrypoint
COPY --from=build /reprobox /usr/local/bin/reprobox
