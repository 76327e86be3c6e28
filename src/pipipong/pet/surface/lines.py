"""One line for each change, for logs, pipes and machines without a terminal."""

import os
import time
from typing import TextIO

from pipipong.pet.activity.events import State
from pipipong.pet.activity.view import View
from pipipong.pet.surface.interface import Controls, Surface


class LineSurface(Surface):
    kind = "lines"

    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._name = ""
        self._last: tuple[str, State, str] | None = None

    def attach(self, controls: Controls) -> None:
        self._controls = controls

    def set_pet(self, pet: object, name: str) -> None:
        self._name = name

    def present(self, view: View) -> None:
        speech, last = view.speech, self._last
        self._last = self._name, view.state, speech.text
        # A bubble that fades, or a badge that counts on, is not news.
        if last and last[:2] == self._last[:2] and speech.text in ("", last[2]):
            return
        # States and tones keep their English names, for scripts.
        parts = [time.strftime("%H:%M:%S"), f"{self._name}:", view.state]
        if speech.text:
            parts += [f"[{speech.tone}]", speech.text, f"({speech.badge})" if speech.badge else ""]
        try:
            print(" ".join(parts).rstrip(), file=self._output, flush=True)
        except OSError:
            # The reader has gone, as with `| head`. Python would try to flush once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._output.fileno())
            self._controls.quit()
