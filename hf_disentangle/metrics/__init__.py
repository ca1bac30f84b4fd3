"""The `evaluate` scripts, and the text measures behind them."""

from pathlib import Path

from ..errors import UsageError, suggestion

__all__ = ["metric_path"]


def metric_path(name: str) -> str:
    """The path to give `evaluate.load` for one of the package's metrics."""
    scripts = {path.stem: path for path in Path(__file__).with_name("scripts").glob("*/*.py")}
    if name not in scripts:
        raise UsageError(f"There is no metric {name!r}.{suggestion(name, scripts)} Use {', '.join(sorted(scripts))}.")
    return str(scripts[name])
