# smsd with MySQL. See docs/install.md for the .env file that it needs.
name: smsd

services:
  smsd:
    build: .
    env_file: .env
    volumes:
      - ./packaging/compose.toml:/var/lib/smsd/config.toml:ro
    ports:
      - 127.0.0.1:8025:8025
    depends_on:
      mysql:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 3m # a kill would leave the sends in flight unknown
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: smsd
      MYSQL_USER: smsd
      MYSQL_PASSWORD: ${DB_PASSWORD:?set it in .env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes:
      - mysql:/var/lib/mysql
    healthcheck:
      # Over TCP, which the server opens only once its first setup is done.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

volumes:
  mysql:
