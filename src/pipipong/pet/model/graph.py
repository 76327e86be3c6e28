"""The thirteen nodes of an action graph (PPAS §9). These declarations are also the source of its JSON Schema."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from pipipong.pet.model.conditions import Condition

MAX_NODES, MAX_LEVELS = 256, 16
MIN_SCALE, MAX_SCALE = 0.25, 3.0
MAX_DEGREES, MAX_PIXELS = 36_000, 100_000
MAX_OFFSET = 1024
DEFAULT_VOLUME = 0.8
BUILTIN_EFFECTS = ("confetti", "hearts", "sparkles", "zzz")

Easing = Literal["linear", "ease-in", "ease-out", "ease-in-out"]
Name = Annotated[str, Meta(min_length=1, max_length=256)]
AssetPath = Annotated[str, Meta(min_length=1, max_length=1024, description="A path inside the package, with /.")]
Milliseconds = Annotated[float, Meta(ge=0, le=1e15)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
_Pixels = Annotated[float, Meta(ge=-MAX_PIXELS, le=MAX_PIXELS)]
_Offset = Annotated[float, Meta(ge=-MAX_OFFSET, le=MAX_OFFSET)]


class Strict(Struct, frozen=True, forbid_unknown_fields=True, rename="camel", omit_defaults=True):
    pass


class OnScreen(Strict, frozen=True, tag="screenNormalized"):
    """A place for the anchor, from 0 to 1 across the pet's screen."""

    x: Fraction
    y: Fraction


class Relative(Strict, frozen=True, tag="relative"):
    """Pixels from where the pet is."""

    dx: _Pixels = 0
    dy: _Pixels = 0


class Offset(Strict, frozen=True):
    """Pixels from the middle of the pet, at the default size. dx and dy mean the same as x and y."""

    x: _Offset = 0
    y: _Offset = 0
    dx: _Offset = 0
    dy: _Offset = 0


class _Node(Strict, frozen=True, kw_only=True, tag=lambda name: name[0].lower() + name[1:]):
    id: Annotated[Name, Meta(description="Lets a playClip loop until <id>.completed.")] | None = None


class Sequence(_Node, frozen=True):
    """Runs its children one after another."""

    children: "tuple[Node, ...]"


class Parallel(_Node, frozen=True):
    """Runs its children together, until all have ended, any has, or the first has failed."""

    children: "tuple[Node, ...]"
    completion: Literal["all", "any", "firstFailure"] | None = None


class PlayClip(_Node, frozen=True):
    """Plays a clip. Give at most one of await, awaitMarker and loopUntil."""

    clip: Name
    awaits: Literal["complete", "none"] | None = field(default=None, name="await")
    await_marker: Annotated[Name, Meta(description="Go on at this marker, while the clip plays on.")] | None = None
    loop_until: Annotated[Name, Meta(description="<node id>.completed")] | None = None


class Wait(_Node, frozen=True):
    """Waits for a fixed time."""

    duration_ms: Milliseconds


class WaitMarker(_Node, frozen=True):
    """Waits until the playing clip reaches a marker. Fails if it never will."""

    marker: Name


class MovePet(_Node, frozen=True):
    """Moves the pet. It stays on its screen."""

    target: OnScreen | Relative
    duration_ms: Milliseconds = 0
    easing: Easing = "linear"


class TransformPet(_Node, frozen=True):
    """Scales, turns or mirrors the pet, until the action ends."""

    scale: Annotated[float, Meta(ge=MIN_SCALE, le=MAX_SCALE)] | None = None
    rotation_deg: Annotated[float, Meta(ge=-MAX_DEGREES, le=MAX_DEGREES, description="Clockwise.")] | None = None
    flip_x: bool | None = None
    duration_ms: Milliseconds = 0
    easing: Easing = "linear"


class PlaySound(_Node, frozen=True):
    """Starts an Ogg Vorbis or WAV sound, and goes on at once."""

    asset: AssetPath
    volume: Fraction = DEFAULT_VOLUME


class SpawnEffect(_Node, frozen=True):
    """Starts an effect beside the pet, and goes on at once."""

    effect: Annotated[Name, Meta(description=f"A clip's id, or one of: {', '.join(BUILTIN_EFFECTS)}.")]
    offset: Offset = Offset()
    duration_ms: Milliseconds | None = None


class Case(Strict, frozen=True):
    when: Condition
    node: "Node"


class Branch(_Node, frozen=True):
    """Runs the first case whose condition holds, else the default."""

    cases: tuple[Case, ...]
    default: "Node | None" = None


class Choice(Strict, frozen=True):
    node: "Node"
    weight: Annotated[float, Meta(ge=0, le=1e9)] = 1


class Random(_Node, frozen=True):
    """Runs one of its choices, by weight."""

    choices: Annotated[tuple[Choice, ...], Meta(min_length=1)]


class Loop(_Node, frozen=True):
    """Repeats its child. It needs maxIterations or maxDurationMs."""

    child: "Node"
    max_iterations: Annotated[int, Meta(ge=1, le=10**15)] | None = None
    max_duration_ms: Annotated[float, Meta(gt=0, le=1e15)] | None = None


class Finish(_Node, frozen=True):
    """Ends the whole action. A failure runs its fallback."""

    result: Literal["success", "failure"] = "success"


Node = (
    Sequence
    | Parallel
    | PlayClip
    | Wait
    | WaitMarker
    | MovePet
    | TransformPet
    | PlaySound
    | SpawnEffect
    | Branch
    | Random
    | Loop
    | Finish
)


def children_of(node: Node) -> list[tuple[str, Node]]:
    """Each with its JSON pointer from the node."""
    match node:
        case Sequence() | Parallel():
            return [(f"/children/{index}", child) for index, child in enumerate(node.children)]
        case Branch():
            cases = [(f"/cases/{index}/node", case.node) for index, case in enumerate(node.cases)]
            return [*cases, ("/default", node.default)] if node.default else cases
        case Random():
            return [(f"/choices/{index}/node", choice.node) for index, choice in enumerate(node.choices)]
        case Loop():
            return [("/child", node.child)]
    return []


def walk(node: Node | None, pointer: str = "") -> Iterator[tuple[str, Node]]:
    if node is not None:
        yield pointer, node
        for step, child in children_of(node):
            yield from walk(child, pointer + step)
