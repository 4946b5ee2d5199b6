# Two nodes on MySQL: docker compose -f deploy/compose.cluster.yaml up -d
# They answer on ports 8080 and 8081. Give executors both addresses.
name: belfry-cluster

x-node: &node
  extends:
    file: compose.yaml
    service: belfry
  environment:
    BELFRY_DATABASE: mysql://belfry:${MYSQL_PASSWORD:?set it, in letters and digits}@mysql:3306/belfry
  depends_on:
    mysql:
      condition: service_healthy

services:
  belfry-1:
    <<: *node
    volumes: !reset []

  belfry-2:
    <<: *node
    volumes: !reset []
    ports: !override
      - ${BELFRY_BIND:-127.0.0.1}:8081:8080

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    environment:
      MYSQL_DATABASE: belfry
      MYSQL_USER: belfry
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it, in letters and digits}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes:
      - mysql:/var/lib/mysql
    healthcheck:
      # Over TCP, which is closed while the image is still setting the database up.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 5s
      start_period: 2m

volumes:
  mysql:
