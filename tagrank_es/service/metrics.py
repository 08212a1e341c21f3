"""What Prometheus can ask of a service."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tagrank_es.service.workers import Workers

_SECONDS = (0.001, 0.002, 0.003, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self, workers: Workers) -> None:
        self.registry = registry = CollectorRegistry()
        labels = ["method", "route"]
        self._requests = Counter(
            "tagrank_requests", "Requests answered.", [*labels, "status"], registry=registry
        )
        self._seconds = Histogram(
            "tagrank_request_seconds", "Time to answer.", labels, buckets=_SECONDS, registry=registry
        )
        in_progress = Gauge("tagrank_requests_in_progress", "At work or waiting.", registry=registry)
        in_progress.set_function(lambda: workers.requests)
        ready = Gauge("tagrank_ready", "1 while the photos can be reached.", registry=registry)
        ready.set_function(lambda: workers.ready)
        ProcessCollector(registry=registry)

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
