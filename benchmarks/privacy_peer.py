"""The MST of dpmm, which builds on Private-PGM. It has its own environment.

PYTHON benchmarks/privacy_peer.py IN.csv OUT.csv EPSILON STEPS
"""

import sys

import pandas as pd
from dpmm.models.mst import MSTGM

source, target, epsilon, steps = sys.argv[1:]
real = pd.read_csv(source, dtype="category", keep_default_na=False)
levels = {name: real[name].cat.categories for name in real}
sizes = {name: len(own) for name, own in levels.items()}
model = MSTGM(epsilon=float(epsilon), delta=1e-9, domain=sizes, n_jobs=1, n_iters=int(steps))
model.fit(real.apply(lambda column: column.cat.codes.astype(int)))
drawn = model.generate(len(real))
pd.DataFrame({name: levels[name][drawn[name]] for name in real}).to_csv(target, index=False)
