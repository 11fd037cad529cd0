"""Remakes fanny.txt with R's cluster package: `python fanny.py`, in this folder.

The points come from NumPy's generator, so that the test can draw them again and only R's partitions are stored.
"""

import subprocess
from pathlib import Path

import numpy as np

FANNY = 'cat(cluster::fanny(read.csv(file("stdin"), header = FALSE), 2, memb.exp = 1.2)$clustering - 1, sep = "")'

lines = []
for size in (11, 20, 35, 36, 50, 70):
    for seed in range(5):
        random = np.random.default_rng([size, seed])
        x = random.exponential(size=(size, 3)) @ random.normal(size=(3, 12)) + random.normal(size=(size, 12))
        table = "".join(",".join(map(repr, row)) + "\n" for row in x.tolist())
        result = subprocess.run(["Rscript", "-e", FANNY], input=table, capture_output=True, text=True, check=True)
        lines.append(f"{size} {seed} {result.stdout}\n")
Path("fanny.txt").write_text("".join(lines))
