# `docker compose up` needs no settings. The first start prints its token.
# The profile fleet runs an API node and workers instead; see docs/operations.md.
x-appliance: &appliance
  image: ${REPROBOX_IMAGE:-reprobox}
  restart: unless-stopped
  read_only: true
  tmpfs:
    - /tmp
  shm_size: 1gb
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
    - seccomp:./images/seccomp.json
  stop_grace_period: 1m

x-node: &node
  <<: *appliance
  profiles: [fleet]
  depends_on:
    nats: {condition: service_started}
    s3: {condition: service_healthy}
  environment:
    REPROBOX_SANDBOX: require
    REPROBOX_TOKEN:
    REPROBOX_SECRET_KEY:
    REPROBOX_PUBLIC_URL:
    REPROBOX_WORKERS: ${REPROBOX_WORKERS:-2}
    REPROBOX_NATS_URL: nats://nats:4222
    REPROBOX_S3_ENDPOINT: http://s3:8333
    REPROBOX_S3_ACCESS_KEY: reprobox
    REPROBOX_S3_SECRET_KEY:

services:
  reprobox:
    <<: *appliance
    build: .
    ports:
      - "127.0.0.1:${REPROBOX_PORT:-8420}:8420"
    environment:
      REPROBOX_SANDBOX: require
      REPROBOX_TOKEN:
    volumes:
      - data:/data

  api:
    <<: *node
    command: serve --role api
    ports:
      - "127.0.0.1:${REPROBOX_FLEET_PORT:-8421}:8420"
    volumes:
      - fleet-api:/data

  worker:
    <<: *node
    command: serve --role worker

  nats:
    profiles: [fleet]
    image: nats:2
    restart: unless-stopped
    command: --jetstream --store_dir /data
    volumes:
      - fleet-queue:/data

  # SeaweedFS answers before a write is on the disk, whatever its settings say. This has the
  # file system write the volume's files through, and fails on one that cannot.
  s3-sync:
    profiles: [fleet]
    image: &seaweedfs chrislusf/seaweedfs:4.18
    entrypoint: [chattr, -R, +S, /data]
    command: []
    network_mode: none
    volumes:
      - fleet-store:/data

  # Its master, volume server and filer ask for no keys, so they stay on its loopback.
  s3:
    profiles: [fleet]
    image: *seaweedfs
    restart: unless-stopped
    depends_on:
      s3-sync: {condition: service_completed_successfully}
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=0
      -master.volumePreallocate=false
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: reprobox
      AWS_SECRET_ACCESS_KEY: ${REPROBOX_S3_SECRET_KEY:-}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 60
    volumes:
      - fleet-store:/data

volumes:
  data:
  fleet-api:
  fleet-queue:
  fleet-store:
