"""Where the pet and its bubble go among the screens. No I/O. Coordinates may be negative."""

from collections.abc import Sequence
from typing import NamedTuple

from pipipong.pet.model.pet import Point
from pipipong.pet.model.preferences import Spot

_HOME_MARGIN = (64, 24)
"""From the bottom right corner: room for a bubble beside the pet's middle."""
_BUBBLE_MARGIN = 4


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def moved_into(self, area: "Box") -> "Box":
        x = max(area.x, min(self.x, area.x + area.width - self.width))
        return self._replace(x=x, y=max(area.y, min(self.y, area.y + area.height - self.height)))

    def distance_to(self, x: float, y: float) -> float:
        return max(self.x - x, 0, x - self.x - self.width + 1) + max(self.y - y, 0, y - self.y - self.height + 1)


class Screen(NamedTuple):
    name: str
    whole: Box
    usable: Box
    """Without its panels."""


def screen_near(screens: Sequence[Screen], box: Box) -> Screen:
    """Screens of different sizes leave gaps, so there may be none under the box."""
    return min(screens, key=lambda screen: screen.whole.distance_to(box.x + box.width / 2, box.y + box.height / 2))


def place(screens: Sequence[Screen], spot: Spot | None, size: tuple[int, int], anchor: Point) -> Box:
    """The window for a remembered spot. If its screen is gone, the same spot on the first, which is the primary."""
    width, height = size
    if spot is None:
        area = screens[0].usable
        x, y = area.x + area.width - width - _HOME_MARGIN[0], area.y + area.height - height - _HOME_MARGIN[1]
        return Box(x, y, width, height).moved_into(area)
    screen = next((screen for screen in screens if screen.name == spot.screen), screens[0])
    x = round(screen.whole.x + spot.x * screen.whole.width - anchor.x * width)
    y = round(screen.whole.y + spot.y * screen.whole.height - anchor.y * height)
    return Box(x, y, width, height).moved_into(screen.usable)


def spot_of(screens: Sequence[Screen], window: Box, anchor: Point) -> Spot:
    screen = screen_near(screens, window)
    window, whole = window.moved_into(screen.usable), screen.whole
    x, y = window.x + anchor.x * window.width, window.y + anchor.y * window.height
    return Spot(screen.name, (x - whole.x) / whole.width, (y - whole.y) / whole.height)


def place_bubble(screens: Sequence[Screen], pet: Box, size: tuple[int, int]) -> tuple[Box, bool]:
    """The bubble's box, and whether it had to go below the pet."""
    usable, margin = screen_near(screens, pet).usable, _BUBBLE_MARGIN
    area = Box(usable.x + margin, usable.y, usable.width - 2 * margin, usable.height)
    width, height = size
    below = pet.y - height < area.y
    box = Box(pet.x + (pet.width - width) // 2, pet.y + pet.height if below else pet.y - height, width, height)
    return box.moved_into(area), below
