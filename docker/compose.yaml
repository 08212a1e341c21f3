# A stack for one machine. Elasticsearch and Kibana ask for no password, so every port stays on loopback.
name: tagrank

services:
  elasticsearch:
    image: elasticsearch:8.19.21
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      # By default a disk that is 90% full takes no new index, though a laptop's then has plenty of room.
      cluster.routing.allocation.disk.watermark.low: 2gb
      cluster.routing.allocation.disk.watermark.high: 1500mb
      cluster.routing.allocation.disk.watermark.flood_stage: 1gb
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=4s"]
      interval: 5s
      retries: 40

  kibana:
    image: kibana:8.19.21
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    ports: ["127.0.0.1:5601:5601"]
    depends_on:
      elasticsearch: {condition: service_healthy}
    healthcheck:  # This address answers 503 until Kibana is ready.
      test: [CMD, curl, --fail, --silent, --output, /dev/null, "http://localhost:5601/api/status"]
      interval: 10s
      retries: 30

  tagrank:
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      TAGRANK_ES: http://elasticsearch:9200
      TAGRANK_KIBANA: http://kibana:5601
      TAGRANK_KIBANA_PUBLIC: http://127.0.0.1:5601  # The host cannot resolve the name `kibana`.
      TAGRANK_INDEX: ${TAGRANK_INDEX:-photos}
      TAGRANK_SERVE_KEY: ${TAGRANK_SERVE_KEY:?set it to a secret of 16 or more characters}
    ports: ["127.0.0.1:8000:8000"]
    restart: on-failure  # It starts once the index has been ingested.
    stop_grace_period: 30s  # The service gives requests under way 20 s, and Docker's default is 10 s.
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      elasticsearch: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

volumes:
  elasticsearch:
