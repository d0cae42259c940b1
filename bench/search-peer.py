"""Times semble for bench/search.js. Arguments: a model2vec folder, and the folder to index.

Reads the queries as JSON from standard input. The model is loaded before the clock starts.
"""
import json
import resource
import sys
import time

from semble import SembleIndex
from semble.index.dense import load_model

model, folder = sys.argv[1:]
load_model(model)


def timed(work):
    started = time.perf_counter()
    result = work()
    return result, (time.perf_counter() - started) * 1000


index, index_ms = timed(lambda: SembleIndex.from_path(folder, model_path=model))
queries = json.load(sys.stdin)
rounds = [[timed(lambda: index.search(query, top_k=10))[1] for query in queries] for _ in range(3)]
peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
json.dump({"indexMs": index_ms, "queryMs": sum(rounds, []), "peakMb": peak_mb}, sys.stdout)
