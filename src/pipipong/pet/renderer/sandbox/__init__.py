"""Takes files, the network and new processes away from the current process, for good.

Each platform is a module with a `confine(host_pid)` function, chosen here.
"""

from importlib import import_module

from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.renderer.protocol import Ready


def confine(host_pid: int) -> Ready:
    ready: Ready = import_module(f"{__name__}.{THIS_PLATFORM}").confine(host_pid)
    return ready
