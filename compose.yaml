# sitesearch, Elasticsearch and Kibana on one machine. docs/operations.md says how to start it.
# There are no default passwords, and only this machine can reach the two published ports.

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # which rotates its files

services:
  sitesearch:
    <<: *service
    build: .
    # A reverse proxy on this machine arrives from the gateway of the network below.
    command: [serve, --host, 0.0.0.0, --trusted-proxy, 172.29.84.1]
    environment:
      ELASTICSEARCH_URL: http://sitesearch:${SITESEARCH_PASSWORD:?set it in .env}@elasticsearch:9200
      SITESEARCH_ALERTS: ${SITESEARCH_ALERTS:-}
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, search]
    volumes: [sitesearch:/data]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 30s
    depends_on:
      logins:
        condition: service_completed_successfully

  elasticsearch:
    <<: *service
    image: &elasticsearch docker.elastic.co/elasticsearch/elasticsearch:${STACK_VERSION:-9.3.0}
    environment:
      ELASTIC_PASSWORD: &elastic-password ${ELASTIC_PASSWORD:?set it in .env}
      discovery.type: single-node
      transport.host: 127.0.0.1
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false" # its network does not leave this machine
    networks: [search]
    volumes: [elasticsearch:/usr/share/elasticsearch/data]
    mem_limit: 2g # it takes half of this as its heap
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fs -u "elastic:$$ELASTIC_PASSWORD" "localhost:9200/_cluster/health?wait_for_status=yellow"
      interval: 10s
      start_period: 5m

  # Gives Kibana its password, and sitesearch a login with only the privileges that it needs.
  logins:
    <<: *service
    restart: "no"
    image: *elasticsearch
    environment:
      ELASTIC_PASSWORD: *elastic-password
      KIBANA_PASSWORD: &kibana-password ${KIBANA_PASSWORD:?set it in .env}
      SITESEARCH_PASSWORD: ${SITESEARCH_PASSWORD}
    networks: [search]
    entrypoint: [bash, -euc]
    command:
      - |
        put() {
          curl -fsS --retry 5 -X PUT -u "elastic:$$ELASTIC_PASSWORD" \
            -H 'Content-Type: application/json' "http://elasticsearch:9200/_security/$$1" -d "$$2"
        }
        put user/kibana_system/_password "{\"password\": \"$$KIBANA_PASSWORD\"}"
        put role/sitesearch '{
          "cluster": ["cluster:admin/script/put", "cluster:admin/script/delete"], "indices": [
          {"names": ["sitesearch-*"], "privileges": ["read", "index", "delete", "manage"]},
          {"names": ["sitesearch.events-*"],
           "privileges": ["index", "create_index", "delete_index", "view_index_metadata"]}
        ]}'
        put user/sitesearch "{\"password\": \"$$SITESEARCH_PASSWORD\", \"roles\": [\"sitesearch\"]}"
    depends_on:
      elasticsearch:
        condition: service_healthy

  kibana:
    <<: *service
    image: docker.elastic.co/kibana/kibana:${STACK_VERSION:-9.3.0}
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: *kibana-password
    ports: ["127.0.0.1:5601:5601"]
    networks: [default, search]
    mem_limit: 2g
    depends_on:
      logins:
        condition: service_completed_successfully

networks:
  default:
    ipam:
      config: [{ subnet: 172.29.84.0/24, gateway: 172.29.84.1 }]
  search:
    internal: true

volumes:
  sitesearch:
  elasticsearch:
