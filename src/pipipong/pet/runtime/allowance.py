"""A rate limit that forgives bursts."""


class Allowance:
    def __init__(self, per_second: float, burst: float) -> None:
        self._per_ms, self._burst = per_second / 1000, burst
        self._left = burst
        self._at_ms: float | None = None

    def take(self, now_ms: float) -> bool:
        if self._at_ms is not None:
            self._left = min(self._burst, self._left + (now_ms - self._at_ms) * self._per_ms)
        self._at_ms = now_ms
        if self._left < 1:
            return False
        self._left -= 1
        return True
