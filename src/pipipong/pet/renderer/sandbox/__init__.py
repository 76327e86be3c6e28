"""Takes files, the network and new processes away from the current process, for good.

Each platform is a module with a `confine(host_pid)` function, chosen here.
"""

import sys

from pipipong.pet.renderer.protocol import Ready


def confine(host_pid: int) -> Ready:
    if sys.platform == "linux":
        from pipipong.pet.renderer.sandbox import linux

        return linux.confine(host_pid)
    return Ready([], confined=False)
