name: chatsieve

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        PICTURES: ${PICTURES:-}  # From .env, so that an upgrade keeps the reader
    env_file: .env
    volumes:
      - data:/data
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local  # It rotates.

volumes:
  data:
