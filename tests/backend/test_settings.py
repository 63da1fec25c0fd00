from backend.settings import load_settings


def test_a_space_is_public_unless_its_host_says_otherwise(monkeypatch):
    assert not load_settings().public
    monkeypatch.setenv("SPACE_ID", "host/quartet")
    assert (load_settings().public, load_settings().keep_hours) == (True, 24)
    monkeypatch.setenv("QUARTET_PUBLIC", "false")
    assert (load_settings().public, load_settings().keep_hours) == (False, None)
