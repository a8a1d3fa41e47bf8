"""The seconds from pressing Animate in Blender to the strips of a 5 s line, and how long Blender is blocked."""

import runpy
from pathlib import Path

from lipwright.assets import DEFAULT_HEAD


def test_a_line_in_blender(benchmark, tmp_path, sample):
    in_blender = runpy.run_path(str(Path(__file__).parents[1] / "app" / "blender" / "test_addon.py"))["in_blender"]
    steps = {"lines": ("time_lines", {"rig": DEFAULT_HEAD, "count": 6})}
    cold, *warm = benchmark.pedantic(in_blender, (tmp_path, sample, steps), rounds=1)["lines"]
    benchmark.extra_info.update(cold=cold, warm=warm)
    print(f"First line: {cold}. Slowest of the others: {max(warm, key=lambda line: line['total'])}.")
