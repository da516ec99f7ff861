"""python -m benchmarks [MODULE | MODULE.CASE]...

Each module has `CASES`: by name, functions that yield figures. Exits with 1 if a "must" is missed.
"""

import sys
from importlib import import_module

missed = False
print("| what | median (range) | goals | | |\n| --- | --- | --- | --- | --- |")
for word in sys.argv[1:] or ("line", "jobs", "screen"):
    module, _, chosen = word.partition(".")
    cases = import_module(f"benchmarks.{module}").CASES
    for name in [chosen] if chosen else cases:
        for figure in cases[name]():
            print(figure, flush=True)
            missed |= figure.missed
sys.exit(missed)
