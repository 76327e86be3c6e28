from support.packs import make_pack
from support.pet import is_alive, kill, resume, suspend, wait_for


def replacement(user, old):
    return wait_for(lambda: (now := user.status())["action"] and now["rendererPid"] != old and now)


def test_a_hung_renderer_is_replaced_and_the_state_is_kept(user):
    user.start()
    old = user.status()["rendererPid"]
    suspend(old)
    user.emit("agent.waiting")
    assert replacement(user, old)["action"] == "core.confused"
    assert not is_alive(old)
    assert "stopped answering" in user.log()


def test_a_host_that_was_suspended_does_not_blame_its_renderer(user):
    pet = user.start()
    renderer = user.status()["rendererPid"]
    user.emit("agent.done")
    suspend(pet.pid)
    user.run("doctor", "--help")
    resume(pet.pid)
    user.wait_until(action="core.idle", rendererPid=renderer)


def test_a_pack_whose_renderer_keeps_dying_gives_way_to_the_builtin_pet(user, tmp_path):
    user.start(make_pack(tmp_path / "cursed"))
    status, kills = user.status(), 0
    while status["pet"] == "cursed":
        kill(status["rendererPid"])
        status, kills = replacement(user, status["rendererPid"]), kills + 1
    assert (status["pet"], kills) == ("pipi", 7)
    assert "keeps failing" in status["message"]
