"""A light software factory in the terminal."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def _take_own_packages() -> None:
    """A repository may have packages of these names, which `PYTHONPATH=.` or `python -m` would prefer."""
    for name in {"screens", "seats", "widgets"} - sys.modules.keys():
        if (spec := PathFinder.find_spec(name, [os.path.dirname(__path__[0])])) and spec.loader:
            sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])


_take_own_packages()
