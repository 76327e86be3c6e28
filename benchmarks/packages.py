"""Measures validation beside a single-core loop that only unzips and decodes, and the refusal of bombs.

    .venv/bin/python benchmarks/packages.py

The packages are made on the spot. Memory is the peak of the whole process tree, sampled 50 times a second.
"""

import io
import json
import os
import platform
import random
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from PIL import Image, ImageDraw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from resident import verdict
from support.packages import ANIMATIONS, Builder
from support.pet import PIPIPONG, clean_environment

MIB = 2**20
BASELINE = """
import io, sys, zipfile
from PIL import Image
with zipfile.ZipFile(sys.argv[1]) as package:
    for name in package.namelist():
        data = package.read(name)
        if name.endswith((".png", ".webp")):
            Image.open(io.BytesIO(data)).load()
"""


def frame(kind, seed):
    """A 512 pixel disc with enough noise in it to weigh about 40 KiB, so that 5,000 come near 200 MiB."""
    image, side = Image.new("RGBA", (512, 512)), {"webp": 114, "png": 102}[kind]
    ImageDraw.Draw(image).ellipse((40, 40, 472, 472), (230, 160, 90))
    image.paste(Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(side * side * 3)), (200, 200))
    output = io.BytesIO()
    image.save(output, kind, lossless=True, method=1)
    return output.getvalue()


def large_package(path, kind, files):
    builder, frames = Builder(), [frame(kind, seed) for seed in range(40)]
    names = [f"animations/many/{number}.{kind}" for number in range(files - len(builder.files))]
    builder.files |= {name: frames[number % len(frames)] for number, name in enumerate(names)}
    for start in range(0, len(names), 50):
        listed = [{"src": name, "durationMs": 83} for name in names[start : start + 50]]
        clip = {"id": f"clip.many{start}", "canvas": {"width": 512, "height": 512}, "frames": listed}
        builder.files[ANIMATIONS]["clips"].append(clip)
        builder.action(f"many{start}")
    return builder.zip(path)


def bomb(path, sizes_mib, *, lies):
    with zipfile.ZipFile(Builder().zip(path), "a", zipfile.ZIP_DEFLATED) as package:
        for number, size in enumerate(sizes_mib):
            with package.open(f"effects/{number}.bin", "w") as stream:
                for _ in range(size):
                    stream.write(bytes(MIB))
    if lies:
        data = path.read_bytes()
        for size in set(sizes_mib):
            data = data.replace(struct.pack("<I", size * MIB), struct.pack("<I", 1000))
        path.write_bytes(data)
    return path


def crowded(path):
    with zipfile.ZipFile(path, "w") as package:
        for number in range(300_000):
            package.writestr(str(number), b"")
    return path


def oversized(path):
    with zipfile.ZipFile(Builder().zip(path), "a") as package:
        for number in range(3):
            package.writestr(f"effects/{number}.bin", bytes(70 * MIB))
    return path


def timed(command, environment):
    started = time.perf_counter()
    output = subprocess.run(command, env=environment, capture_output=True, check=False).stdout
    return time.perf_counter() - started, output


def peak_mib(command, environment):
    """In a run of its own, because sampling takes time from the cores. Shared pages count for each process."""
    process, peak = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    return peak / MIB


def validate(path, environment, expected, runs):
    command = [PIPIPONG, "validate", path, "--json"]
    seconds, output = min(timed(command, environment) for _ in range(runs))
    assert json.loads(output)["status"] == expected, output[:2000]
    return seconds, peak_mib(command, environment)


def main():
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}; the best of two runs\n")
    with tempfile.TemporaryDirectory() as name:
        path, environment = Path(name) / "a.pppet", clean_environment(Path(name))
        print("| Package | Unzip and decode | Validate | Ratio | Peak | Targets |\n|---|---|---|---|---|---|")
        for kind, files in (("webp", 500), ("webp", 1500), ("webp", 5000), ("png", 5000)):
            size = large_package(path, kind, files).stat().st_size / MIB
            bare, _ = min(timed([sys.executable, "-c", BASELINE, path], environment) for _ in range(2))
            ours, peak = validate(path, environment, "VALID", 2)
            targets = f"{verdict(ours / bare, 1, '×')}; {verdict(peak, 400, ' MiB')}" if files == 5000 else ""
            row = f"{files:,} files, {kind}, {size:.0f} MiB | {bare:.1f} s | {ours:.1f} s | {ours / bare:.2f}×"
            print(f"| {row} | {peak:.0f} MiB | {targets} |", flush=True)
        print("\n| Refused | Time | Peak | Targets |\n|---|---|---|---|")
        bombs = {
            "One file of 1 GiB": lambda: bomb(path, [1024], lies=False),
            "The same, declared as 1 kB": lambda: bomb(path, [1024], lies=True),
            "Eight files of 99 MiB": lambda: bomb(path, [99] * 8, lies=False),
            "The same, each declared as 1 kB": lambda: bomb(path, [99] * 8, lies=True),
            "300,000 entries": lambda: crowded(path),
            "A zip of 210 MiB": lambda: oversized(path),
        }
        for label, make in bombs.items():
            seconds, peak = validate(make(), environment, "BLOCKED_UNSAFE", 2)
            targets = f"{verdict(seconds, 1, ' s')}; {verdict(peak, 100, ' MiB')}"
            print(f"| {label} | {seconds:.2f} s | {peak:.0f} MiB | {targets} |", flush=True)


if __name__ == "__main__":
    main()
