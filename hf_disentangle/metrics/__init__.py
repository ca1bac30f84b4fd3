"""The `evaluate` scripts, and the text measures behind them."""

from pathlib import Path

from ..errors import UsageError, suggestion

__all__ = ["metric_path"]


def metric_path(name: str) -> str:
    """The path to give `evaluate.load` for one of the package's metrics.

    Args:
        name: Such as `attacker_accuracy`, `content_bleu` or `flip_rate`.

    Returns:
        The path of the metric's script.

    Example:
        >>> import evaluate
        >>> bleu = evaluate.load(metric_path("content_bleu"))
        >>> bleu.compute(predictions=["the soup was very good"], references=["the soup was very bad"])
    """
    scripts = {path.stem: path for path in Path(__file__).with_name("scripts").glob("*/*.py")}
    if name not in scripts:
        raise UsageError(f"There is no metric {name!r}.{suggestion(name, scripts)} Use {', '.join(sorted(scripts))}.")
    return str(scripts[name])
