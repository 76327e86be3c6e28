"""The pet's real window, with real clicks and keys. These tests take over the screen and the pointer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from PIL import Image, ImageFilter
from support.packages import Builder, node, sequence, wait
from support.packs import ROW_NAMES, cell_of, make_pack, make_sheet
from support.pet import kill, under_wine, wait_for
from windows import screen
from windows.screen import BACKDROP

pytestmark = [pytest.mark.windows, pytest.mark.usefixtures("whole_screen")]


class Pet:
    def __init__(self, user, folder):
        self._user, self._folder = user, folder

    def start(self, source=None, sheet=None, **environment):
        source = source or make_pack(self._folder / "dot", {"spriteVersionNumber": 1}, sheet or make_sheet())
        self.process = self._user.start(source, environment={"SSH_CONNECTION": "", **environment})
        self._user.wait_until(action="core.idle", surface="window")
        self.window("PipiPong")

    def window(self, title):
        return wait_for(lambda: screen.windows_of(self.process.pid).get(title))

    @property
    def box(self):
        return screen.box_of(self.window("PipiPong"))

    @property
    def middle(self):
        return middle_of(self.box)

    def shows(self, row):
        wait_for(lambda: (cell_of(screen.colour_at(*self.middle)) or [None])[0] == ROW_NAMES.index(row))

    def drag_by(self, *steps):
        """Short steps: Wine gives made-up input to the window under the pointer, whichever has the capture."""
        for step in steps:
            place = self.middle[0] + step, self.middle[1]
            screen.move(*place)
            wait_for(lambda place=place: self.middle == place)

    def open_menu(self):
        self.shows("idle")
        screen.move(*self.middle)
        screen.right_click()
        self.window("menu")


def middle_of(box):
    return box[0] + box[2] // 2, box[1] + box[3] // 2


def colours(box):
    return {colour for _, colour in screen.screenshot(*box).getcolors(2**20)}


@pytest.fixture
def backdrop(tmp_path):
    with closing(screen.Window(tmp_path / "backdrop")) as window:
        yield window
        screen.release()


@pytest.fixture
def pet(backdrop, user, tmp_path):
    yield Pet(user, tmp_path)
    # Wine lacks what Qt asks for to scale each monitor apart.
    assert [line for line in user.log().splitlines() if "Qt:" in line and not (under_wine() and "Dpi" in line)] == []


def test_drag_click_and_click_through_without_the_focus_ever_moving(pet, user, backdrop):
    pet.start()
    pet.shows("idle")
    screen.move(*pet.middle)
    user.wait_until(action="core.hover")
    dropped = pet.middle[0] - 36, pet.middle[1]
    screen.press()
    pet.drag_by(*[-12] * 6)
    pet.shows("running-left")
    pet.drag_by(*[12] * 3)
    pet.shows("running-right")
    screen.release()
    user.wait_until(action="core.idle")
    assert pet.middle == dropped

    screen.click()
    pet.shows("waving")
    user.emit("agent.waiting", message="A bubble takes no focus either")
    bubble = pet.window("PipiPong bubble")
    wanted = screen.TOPMOST | screen.TOOL_WINDOW | screen.LAYERED | screen.NO_ACTIVATE
    # A tool window has no button on the taskbar, and no place in Alt-Tab.
    assert {screen.extended_style(each) & wanted for each in (bubble, pet.window("PipiPong"))} == {wanted}
    screen.move(*middle_of(screen.box_of(bubble)))
    screen.click()
    user.wait_until(state="idle")
    assert backdrop.take_events() == []

    corner = pet.box[0] + 4, pet.box[1] + 4
    wait_for(lambda: screen.colour_at(*corner) == BACKDROP)
    screen.move(*corner)
    screen.click()
    assert wait_for(backdrop.take_events) == ["click"]
    user.run("hide")
    user.run()
    pet.shows("idle")
    assert (backdrop.has_focus(), backdrop.take_events()) == (True, [])
    user.run("stop")
    assert pet.process.wait(20) == 0
    pet.start()
    assert pet.middle == dropped


def test_the_menu_takes_keys_closes_on_a_click_elsewhere_and_gives_the_focus_back(pet, user, backdrop):
    pet.start()
    pet.open_menu()
    screen.move(5, 5)
    screen.click()
    wait_for(lambda: "menu" not in screen.windows_of(pet.process.pid) and backdrop.has_focus())
    pet.open_menu()
    screen.type_keys(screen.ESCAPE)
    wait_for(lambda: "menu" not in screen.windows_of(pet.process.pid) and backdrop.has_focus())
    pet.open_menu()
    screen.type_keys(screen.UP, screen.ENTER)
    assert pet.process.wait(20) == 0


def test_it_comes_back_above_another_window_that_stays_on_top(pet, tmp_path):
    pet.start()
    with closing(screen.Window(tmp_path / "rival", (250, 250, 0), topmost=True)) as rival:
        if under_wine():
            # Windows announces a new foreground window. Wine does not, nor does a thread that once found no hook.
            with ThreadPoolExecutor(1) as beside:
                beside.submit(screen.user32.NotifyWinEvent, 3, rival.handle, 0, 0).result()
        wait_for(lambda: screen.user32.WindowFromPoint(screen.wintypes.POINT(*pet.middle)) == pet.window("PipiPong"))
        assert rival.has_focus()


def test_edges_blend_and_chinese_has_a_font(pet, user):
    sheet = Image.new("RGBA", (384, 468), "white")
    sheet.putalpha(make_sheet().getchannel("A").filter(ImageFilter.GaussianBlur(2)))
    pet.start(sheet=sheet, PIPIPONG_LANG="zh")
    wait_for(lambda: len(colours(pet.box)) > 50)

    def bubble_for(message):
        user.ask("dismiss")
        wait_for(lambda: "PipiPong bubble" not in screen.windows_of(pet.process.pid))
        user.emit("agent.waiting", message=message)
        box = screen.box_of(pet.window("PipiPong bubble"))
        wait_for(lambda: (255, 255, 255) in colours(box))
        return screen.screenshot(*box).tobytes()

    # Without a font, both would be the same row of empty boxes.
    assert bubble_for("休息一下") != bubble_for("继续工作")


def test_a_package_moves_shows_an_effect_and_survives_its_renderer(pet, user, backdrop, tmp_path):
    builder = Builder()
    move = node("movePet", target={"type": "screenNormalized", "x": 0.5, "y": 0.8}, durationMs=100)
    effect = node("spawnEffect", effect="confetti", offset={"x": -300, "y": -200}, durationMs=9000)
    builder.action("show", sequence(move, effect, wait(9000)))
    pet.start(builder.zip(tmp_path / "dot.pppet"))
    before = pet.box
    user.ask("play", action="custom.show")
    box = screen.box_of(pet.window("PipiPong effect"))
    assert pet.box[0] < before[0] - 200
    wait_for(lambda: len(colours(box)) > 5)
    screen.move(*middle_of(box))
    screen.click()
    assert wait_for(backdrop.take_events) == ["click"]
    kill(user.status()["rendererPid"])
    user.wait_until(action="core.idle")
    wait_for(lambda: cell_of(screen.colour_at(*pet.middle)))
