# `docker compose up` needs no settings. The first start prints its token.
services:
  reprobox:
    image: ${REPROBOX_IMAGE:-reprobox}
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:${REPROBOX_PORT:-8420}:8420"
    environment:
      REPROBOX_SANDBOX: require
      REPROBOX_TOKEN:
    volumes:
      - data:/data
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

volumes:
  data:
