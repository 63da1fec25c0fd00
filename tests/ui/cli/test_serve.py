"""Who the served page lets in."""

from ui.cli.serve import choose_login, is_loopback


def test_a_page_that_others_can_reach_gets_a_password_unless_it_is_public():
    assert [is_loopback(host) for host in ("127.0.0.1", "::1", "localhost", "0.0.0.0", "")] == [1, 1, 1, 0, 0]
    assert choose_login(None, exposed=True, public=False) != choose_login(None, exposed=True, public=False)
    assert choose_login(None, exposed=True, public=True) is None
    assert choose_login(None, exposed=False, public=False) is None
    assert choose_login("a:b:c", exposed=True, public=False) == ("a", "b:c")
