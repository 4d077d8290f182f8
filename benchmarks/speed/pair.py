"""One nest of the Python pair: an imputation by miceforest, and four files by python-synthpop.

Runs in the pair's own environment, and prints its CPU seconds without imports. The pair cannot
take schools, so it gets the other columns only.
"""

import sys
import time

import miceforest
import pandas as pd
from synthpop import CARTMethod, DataProcessor

start = time.process_time()
data = pd.read_csv(sys.argv[1]).drop(columns=sys.argv[2:])
texts = [name for name in data if not pd.api.types.is_numeric_dtype(data[name])]
data = data.astype(dict.fromkeys(texts, "category"))
# The default matching stops on these files with predictions that are not finite.
kernel = miceforest.ImputationKernel(data, random_state=1, mean_match_strategy="fast")
kernel.mice(5, num_threads=1)
completed = kernel.complete_data().astype(dict.fromkeys(texts, object))
kinds = {name: "categorical" if name in texts else "numerical" for name in completed}
processor, cart = DataProcessor(kinds), CARTMethod(kinds)
cart.fit(processor.preprocess(completed))
for _ in range(4):
    processor.postprocess(cart.sample(len(data)))
print(time.process_time() - start)
