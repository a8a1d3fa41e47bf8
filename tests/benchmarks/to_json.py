"""Lipwright from recordings to JSON. Each line of input names one, and is answered with the peak memory in kB.

python to_json.py MODEL OUT.json
"""

import re
import sys
from pathlib import Path

from lipwright.engine.jobs.job import Job
from lipwright.engine.jobs.options import Options
from lipwright.engine.jobs.runner import JobRunner

model, output = sys.argv[1:]
runner = JobRunner()
for line in sys.stdin:
    runner.run(Job(Path(line.rstrip("\n")), Path(output), Options(model=model, device="cpu")))
    # getrusage would count the memory of the process that started this one.
    print(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1], flush=True)
