"""Has each of Numba's kernels carry its lines, for faults and findings. `kctl cuda` puts this on
PYTHONPATH, since Numba's only setting for that also changes what kernels do."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Every Python process runs this, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import Any


def _add_lines(dispatcher: Any) -> None:
    compile_cuda = dispatcher.compile_cuda

    def compile_with_lines(*args: Any, **options: Any) -> Any:
        options["lineinfo"] = options.get("lineinfo") or not options.get("debug")
        return compile_cuda(*args, **options)

    dispatcher.compile_cuda = compile_with_lines


class _NumbaFinder:
    """Finds nothing by itself, but sees when Numba's dispatcher has been loaded."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != "numba.cuda.dispatcher":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _NumbaFinder))
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec: Any = next(filter(None, specs), None)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_add_lines(module: Any) -> None:
            load(module)
            if module.__name__ == name and hasattr(module, "compile_cuda"):
                _add_lines(module)

        spec.loader.exec_module = load_and_add_lines
        return spec


def _run_hidden() -> None:
    """Python runs only the first module of this name, so this runs the next."""
    from importlib.machinery import PathFinder

    own = os.path.dirname(__file__)
    folders = [os.path.abspath(folder) for folder in sys.path]
    later = folders[folders.index(own) + 1 :] if own in folders else []
    spec = PathFinder.find_spec(__name__, [folder for folder in later if folder != own])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


sys.meta_path.insert(0, _NumbaFinder())
_run_hidden()
