# One node on SQLite: docker compose -f deploy/compose.yaml up -d
# The first secrets are shown once: docker compose -f deploy/compose.yaml logs
name: belfry

services:
  belfry:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    stop_grace_period: 40s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      BELFRY_ZONE: ${BELFRY_ZONE:?set it to the zone of your jobs, such as Asia/Shanghai}
      BELFRY_ADMIN_PASSWORD: ${BELFRY_ADMIN_PASSWORD:-}
      BELFRY_EXECUTOR_TOKEN: ${BELFRY_EXECUTOR_TOKEN:-}
    ports:
      # Executors on other machines need BELFRY_BIND=0.0.0.0.
      - ${BELFRY_BIND:-127.0.0.1}:8080:8080
    volumes:
      - data:/data/belfry
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 10s
      start_period: 30s

volumes:
  data:
