# A test cluster in one process tree. docs/install.md says how to run it, after scripts/package.
FROM debian:12-slim
COPY build/dassie_*.deb /tmp/
RUN apt-get update \
  && apt-get install -y --no-install-recommends /tmp/dassie_*.deb tini \
  && rm -rf /tmp/*.deb /var/lib/apt/lists/*
COPY packaging/container-start /usr/local/bin/
USER dassie
# That address is the host, as seen from Docker's default bridge.
ENV DASSIE_HOME=/var/lib/dassie DASSIE_TRUST=172.17.0.1/32
VOLUME /var/lib/dassie
EXPOSE 9000 9866 9867 9870
HEALTHCHECK CMD ["dassie", "status"]
# Tini reaps what tasks leave behind.
ENTRYPOINT ["tini", "--", "container-start"]
