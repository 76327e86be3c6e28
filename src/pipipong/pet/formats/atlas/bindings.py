"""Decides which clip plays for which core action, from the names that packs give their animations."""

import re
from collections.abc import Mapping

from pipipong.pet.model.pet import Action, Clip, Core

# Best first. Codex's own row is the first of its nine names in each line.
_NAMES = {
    Core.IDLE: "idle default stand standing normal sit sitting 待机 空闲",
    Core.LISTENING: "listening listen waiting wait attention alert talking talk 等待",
    Core.CONFUSED: "confused waiting wait attention alert question talking talk 等待",
    Core.THINKING: "thinking think 思考",
    Core.WORKING: "working work typing coding busy running run walking walk 工作",
    Core.SUCCESS: "done success celebrate celebrating review happy cheer eating eat 完成",
    Core.ERROR: "failed fail failure error sad cry hurt angry 失败",
    Core.CLICKED: "clicked click waving wave greet hello talking talk happy 挥手",
    Core.DRAGGING: "dragging drag dragged runningright runright moveright walkright walking walk run 拖动",
    Core.WAKE: "waking wake wakeup waving wave",
    Core.SLEEP: "sleeping sleep asleep nap 睡觉",
    Core.HOVER: "hover jumping jump bounce",
    Core.JUMP: "jumping jump bounce 跳跃",
    Core.DROPPED: "dropped drop land landing",
    Core.LONG_PRESSED: "petted pet petting love",
}
_FACING_LEFT = "runningleft runleft moveleft walkleft"
SLEEP_SLOWDOWN = 2.0


def bind(clips: Mapping[str, Clip], aliases: Mapping[str, str], chosen: Mapping[Core, str]) -> dict[str, Action]:
    """Every clip is an action under its own name too. `chosen` is what the manifest binds outright."""
    names = {**{name: name for name in clips}, **{name: clip for name, clip in aliases.items() if clip in clips}}
    by_spelling = {re.sub(r"[\W_]", "", name.lower()): clip for name, clip in names.items()}

    def best(candidates: str) -> str | None:
        return next((by_spelling[name] for name in candidates.split() if name in by_spelling), None)

    actions = {name: Action(clip) for name, clip in names.items()}
    for core in Core:
        if chosen.get(core) in clips:
            actions[core.value] = Action(chosen[core])
        elif clip := best(_NAMES.get(core, "")):
            actions[core.value] = Action(clip, best(_FACING_LEFT) if core is Core.DRAGGING else None)
    if Core.IDLE in actions:
        actions.setdefault(Core.SLEEP.value, Action(actions[Core.IDLE].clip, slowdown=SLEEP_SLOWDOWN))
    if Core.WORKING in actions:
        actions.setdefault(Core.THINKING.value, actions[Core.WORKING])
    return actions
