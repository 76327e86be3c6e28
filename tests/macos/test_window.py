import os
from types import SimpleNamespace

import pytest
from macos.fake_objc import (
    ACCESSORY,
    ALL_SPACES,
    FULL_SCREEN_AUXILIARY,
    FULL_SCREEN_NONE,
    IGNORES_CYCLE,
    NON_ACTIVATING,
    RESIZABLE,
    STATIONARY,
    NSApplication,
    NSView,
    NSWindow,
    QNSPanel,
)

from pipipong.pet.surface.desktop import macos

pytestmark = pytest.mark.posix

VARIABLE = "QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"
EVERYWHERE = ALL_SPACES | STATIONARY | IGNORES_CYCLE


class Qt:
    """What Qt's Cocoa plugin does, in its order."""

    def __init__(self, mac, monkeypatch):
        self._mac, self.timers, self.platform = mac, [], "cocoa"
        monkeypatch.setenv(VARIABLE, "")
        monkeypatch.setattr(macos, "QGuiApplication", SimpleNamespace(platformName=lambda: self.platform))
        monkeypatch.setattr(macos, "QTimer", SimpleNamespace(singleShot=lambda _ms, call: self.timers.append(call)))
        macos.before_qt()
        self.application = NSApplication.sharedApplication()
        self.native = macos.PlatformNative()

    def adopted(self):
        panel = QNSPanel()
        view = self._mac.runtime.views[id(panel)] = NSView(owner=panel)
        self.application.all_windows.append(view.owner)
        self.native.adopt(SimpleNamespace(winId=lambda: id(panel)))
        return panel

    def show(self, window):
        self.application.all_windows.append(window)
        self._mac.runtime.own_center.post("NSWindowDidChangeOcclusionStateNotification", window)
        return window


@pytest.fixture
def qt(mac, monkeypatch):
    return Qt(mac, monkeypatch)


def test_there_is_no_dock_icon_at_any_moment(qt):
    assert qt.application.policies == [ACCESSORY, ACCESSORY]


def test_qt_is_told_not_to_activate_us_but_our_children_are_not(qt, mac):
    mac.runtime.own_center.post("NSApplicationDidFinishLaunchingNotification")
    # Qt's delegate may get that notification after us.
    assert os.environ[VARIABLE]
    qt.timers.pop()()
    assert VARIABLE not in os.environ


def test_a_window_stays_put_on_every_space_and_a_click_activates_nothing(qt):
    panel = qt.adopted()
    assert panel.behaviour == EVERYWHERE | FULL_SCREEN_AUXILIARY
    assert panel.style & (RESIZABLE | NON_ACTIVATING) == NON_ACTIVATING
    assert not any((panel.click_activates, panel.hides_on_deactivate, panel.can_hide, panel.animated))


def test_a_macos_without_the_private_call_still_gets_the_style(qt, monkeypatch):
    monkeypatch.delattr(QNSPanel, "_setPreventsActivation_")
    assert qt.adopted().style & NON_ACTIVATING


def test_the_full_screen_setting_reaches_the_pets_windows_now_and_later_and_no_others(qt):
    first, menu, status_item = qt.adopted(), qt.show(QNSPanel()), qt.show(NSWindow(style=0, behaviour=ALL_SPACES))
    qt.native.set_over_full_screen(False)
    assert first.behaviour == qt.adopted().behaviour == EVERYWHERE | FULL_SCREEN_NONE
    assert (menu.behaviour, status_item.behaviour) == (QNSPanel().behaviour, ALL_SPACES)
    qt.native.set_over_full_screen(True)
    assert first.behaviour == EVERYWHERE | FULL_SCREEN_AUXILIARY


def test_a_click_in_the_menu_activates_nothing(qt):
    assert not qt.show(QNSPanel()).click_activates


def test_the_id_of_a_window_that_is_not_cocoas_is_not_taken_for_an_address(qt):
    qt.platform = "offscreen"
    assert qt.adopted().hides_on_deactivate


@pytest.mark.parametrize(("buttons", "down"), [(0, False), (1, True), (2, False), (3, True)])
def test_the_left_button(qt, mac, buttons, down):
    mac.buttons = buttons
    assert qt.native.left_button_is_down() is down
