"""Waits for a program to import Taichi, and otherwise leaves the interpreter as it would have been.

Every Python that starts under Reckon runs this, so it imports nothing that is not loaded already.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

FOLDER = __file__.rpartition("/")[0]


class TaichiWatcher:
    """Finds no module itself, but has the collector installed once Taichi's own code has run."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name != "taichi":
            return None
        finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or spec.loader is None or not hasattr(spec.loader, "exec_module"):
            return spec
        execute = spec.loader.exec_module

        def execute_and_install(module: "ModuleType") -> None:
            execute(module)
            if module.__name__ == name and self in sys.meta_path:
                sys.meta_path.remove(self)
                install_collector()

        spec.loader.exec_module = execute_and_install  # type: ignore[method-assign]
        return spec


def install_collector() -> None:
    sys.path.insert(0, FOLDER)
    try:
        import reckon_taichi

        reckon_taichi.install()
    except (ImportError, OSError, AttributeError):
        # Without libreckon there is nobody to tell. The recorder explains an empty capture.
        return
    finally:
        sys.path.remove(FOLDER)


def run_hidden_namesake() -> None:
    """Runs the sitecustomize that this one stands in front of, if there is one."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


if FOLDER in sys.path:
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    sys.meta_path.insert(0, TaichiWatcher())
    run_hidden_namesake()
