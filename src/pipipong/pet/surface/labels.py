"""The words and colours that every surface uses for states and tones."""

from pathlib import Path

from pipipong.base.i18n import translatable as _
from pipipong.pet.activity.events import State
from pipipong.pet.model.behavior import Tone

FALLBACK_PICTURE = Path(__file__).parents[1] / "builtin" / "fallback.png"
ICON = FALLBACK_PICTURE.with_name("icon.png")

STATE_NAMES = {
    State.IDLE: _("Idle"),
    State.THINKING: _("Thinking"),
    State.RUNNING: _("Working"),
    State.WAITING: _("Waiting"),
    State.REVIEW: _("To review"),
    State.DONE: _("Done"),
    State.FAILED: _("Failed"),
    State.MESSAGE: _("Message"),
    State.LISTENING: _("Listening"),
    State.ASLEEP: _("Asleep"),
}

# White text on each of these has a contrast of at least 4.5:1.
TONE_COLOURS = {
    Tone.NEUTRAL: (100, 110, 128),
    Tone.WORKING: (37, 106, 224),
    Tone.ATTENTION: (200, 80, 10),
    Tone.DONE: (22, 133, 72),
    Tone.WARNING: (160, 108, 0),
    Tone.CRITICAL: (210, 45, 55),
    Tone.CARE: (196, 58, 134),
    Tone.SYSTEM: (116, 84, 214),
}
