import pytest

from benchmarks import recorded_speech
from tests.conftest import missing


@pytest.fixture(scope="session")
def spanish(tmp_path_factory):
    """A person asking for a PIN in Spanish. By Allison Smith for Asterisk (CC BY-SA 3.0)."""
    source = recorded_speech.SOUNDS / "es" / "conf-getpin.g722"
    if not source.exists():
        missing("Debian's asterisk-core-sounds-es-g722")
    return source
