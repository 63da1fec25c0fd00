"""The card's lock, and the wait for its memory. The driver's answers are scripted."""

import secrets

import pytest

from backend.engine import card, hardware
from backend.errors import ModelError


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    monkeypatch.setattr(card.tempfile, "tempdir", str(tmp_path))
    return hardware.Gpu("L4", f"GPU-{secrets.token_hex(4)}", 24, "580", 13, (8, 9))


async def test_a_second_engine_is_kept_off_the_card_and_the_first_is_not(gpu, monkeypatch):
    monkeypatch.setattr(hardware, "free_gib", lambda _: 24)
    first = card.Card(gpu)
    await first.make_sure_of(8)
    with pytest.raises(ModelError, match="Another Quartet is using the L4"):
        await card.Card(gpu).make_sure_of(8)
    await first.make_sure_of(8)


async def test_a_start_waits_for_memory_to_come_back(gpu, monkeypatch):
    readings = iter([2, 9, 20, 24])
    monkeypatch.setattr(hardware, "free_gib", lambda _: next(readings))
    await card.Card(gpu).make_sure_of(17)
    assert list(readings) == [24]
