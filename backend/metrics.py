"""What /metrics reports. Labels are kinds and model families, never anything a visitor chose."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.1, 0.5, 2, 10, 30, 120, 600, 3600)

TURNS_WAITING = Gauge("quartet_turns_waiting", "Turns in the queue")
TURNS_RUNNING = Gauge("quartet_turns_running", "Turns that hold a slot")
WAIT_SECONDS = Histogram("quartet_wait_seconds", "A turn's wait for a slot", ["model"], buckets=_SECONDS)
RUN_SECONDS = Histogram("quartet_run_seconds", "A turn's time on its model", ["model"], buckets=_SECONDS)
LOAD_SECONDS = Histogram("quartet_load_seconds", "Starts and wake-ups", ["model"], buckets=_SECONDS)
MODEL_FAILURES = Counter("quartet_model_failures", "Failed starts, crashes and stalls", ["model"])
JOBS_ENDED = Counter("quartet_jobs_ended", "Jobs by final state", ["kind", "state"])
