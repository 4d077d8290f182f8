"""smartnoise-synth's MST on a file of categories. It runs in that library's own environment.

PYTHON benchmarks/privacy_peer.py IN.csv OUT.csv EPSILON
"""

import sys

import pandas as pd
from snsynth.mst import MSTSynthesizer

source, target, epsilon = sys.argv[1:]
real = pd.read_csv(source, dtype=str, keep_default_na=False)
synthesiser = MSTSynthesizer(epsilon=float(epsilon), delta=1e-9)
synthesiser.fit(real, categorical_columns=list(real))
synthesiser.sample(len(real)).to_csv(target, index=False)
