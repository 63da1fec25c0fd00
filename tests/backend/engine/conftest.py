"""The engine is tested through jobs on a scripted model."""

from tests.backend.jobs.conftest import model, open_studio, studio  # noqa: F401
