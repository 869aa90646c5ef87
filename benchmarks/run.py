"""Run every benchmark, or those named: python benchmarks/run.py [NAME...]

Each script runs in a process of its own. The exit status is 1 if any missed a floor or failed.
"""

import subprocess
import sys
from pathlib import Path

SCRIPTS = {
    path.stem: path
    for path in sorted(Path(__file__).parent.glob("*.py"))
    if path.stem not in ("harness", "run", "table_peer")
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(SCRIPTS)
    if unknown := set(names) - set(SCRIPTS):
        sys.exit(f"there is no {', '.join(unknown)}: choose from {', '.join(SCRIPTS)}")
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, SCRIPTS[name]]).returncode:
            failed.append(name)
    sys.exit(f"\nmissed a floor or failed: {', '.join(failed)}" if failed else 0)
