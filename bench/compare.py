#!/usr/bin/env python3
"""compare.py POLICIES [SPEEDUP]: from the project's root, time `dataraft publish` beside pandera on Polars.

Whole processes, in alternation, median of five pairs. DataRaft starts each time without releases or cache, and the two
outputs must agree. Exits 1 if DataRaft is not SPEEDUP times as fast. The first call installs the peer with micromamba.
"""
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(tempfile.gettempdir()) / "dataraft-bench"
PYTHON = CACHE / "peer/bin/python"
DATARAFT = shlex.split(os.environ.get("DATARAFT", f"node {Path.cwd() / 'bin/dataraft.js'}"))
AGREE = """
import sys, polars as pl
column = sys.argv[3]
ours, theirs = (pl.read_parquet(p)[column].cast(pl.Float64) for p in sys.argv[1:3])
assert len(ours) == len(theirs) and abs(ours.sum() - theirs.sum()) < 0.05, "the outputs differ"
"""


def install_peer() -> None:
    if not PYTHON.exists():
        packages = ["python=3.12", "pandera", "polars", "numpy"]
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", CACHE / "peer", "-c", "conda-forge", *packages], check=True
        )


def fixtures(name: str, generator: Path, size: int) -> Path:
    folder = CACHE / f"{name}-{size}"
    if not folder.exists():
        staging = Path(tempfile.mkdtemp(dir=CACHE))
        subprocess.run([PYTHON, generator, staging, str(size)], check=True)
        staging.rename(folder)
    return folder


def timed(command: list, cwd: Path) -> tuple[float, float]:
    """Wall seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[-1]}: the command failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(specs: Path, data: Path, peer: Path, product: str, column: str, wanted: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        shutil.copytree(specs, project / "specs")
        shutil.copytree(data, project / "fixtures")
        pairs = []
        for _ in range(6):
            for state in ("releases", ".dataraft"):
                shutil.rmtree(project / state, ignore_errors=True)
            ours = timed([*DATARAFT, "publish", "--business-date", "2026-10-02", product], project)
            pairs.append((ours, timed([PYTHON, peer, "fixtures", "peer.parquet"], project)))
        release = f"releases/{product}/v000001/**/*.parquet"
        subprocess.run([PYTHON, "-c", AGREE, release, "peer.parquet", column], cwd=project, check=True)
    pairs = pairs[1:]
    speedup = statistics.median(theirs[0] / ours[0] for ours, theirs in pairs)
    ours, theirs = ([statistics.median(pair[side][k] for pair in pairs) for k in (0, 1)] for side in (0, 1))
    print(
        f"{speedup:.2f}x the peer (wanted {wanted}x): {ours[0]:.2f} s, {ours[1]:.0f} MiB against {theirs[0]:.2f} s, {theirs[1]:.0f} MiB"
    )
    sys.exit(speedup < wanted)


if __name__ == "__main__":
    install_peer()
    data = fixtures("insurance", HERE / "generate.py", int(sys.argv[1]))
    wanted = float(sys.argv[2]) if len(sys.argv) > 2 else 2.0
    compare(HERE.parent / "specs", data, HERE / "peer.py", "monthly_performance", "outstanding", wanted)
