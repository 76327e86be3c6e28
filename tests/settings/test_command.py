import pytest


def test_without_a_display_it_says_so(user):
    assert "Settings needs a display" in user.run("settings", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"), [(["pipo"], 1, "Did you mean “pipi”?"), (["--enable"], 2, "needs the id")]
)
def test_a_wrong_id_is_refused_before_any_window_opens(user, arguments, status, message):
    assert message in user.run("settings", *arguments, status=status).stderr
