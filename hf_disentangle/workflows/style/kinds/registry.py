from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....errors import UsageError, suggestion
from .base import RewriterKind
from .direct import DirectKind, DirectSettings
from .editor import EditorKind, EditorSettings
from .gru import GruKind, GruSettings
from .soft import SoftKind, SoftSettings

if TYPE_CHECKING:
    from ..arguments import StyleArguments

#: Without `--kind`, the first that the settings imply is trained, or else the GRU.
KINDS: dict[str, type[RewriterKind]] = {kind.name: kind for kind in (GruKind, SoftKind, DirectKind, EditorKind)}


@dataclass
class KindSettings(GruSettings, SoftSettings, DirectSettings, EditorSettings):
    """Every kind's own flags."""


def choose_kind(args: StyleArguments) -> RewriterKind:
    if args.kind is None:
        kinds = (kind(args) for kind in KINDS.values())
        return next((kind for kind in kinds if kind.is_implied()), GruKind(args))
    if args.kind not in KINDS:
        raise UsageError(
            f"There is no kind {args.kind!r}.{suggestion(args.kind, KINDS)} Choose one of {', '.join(KINDS)}."
        )
    return KINDS[args.kind](args)


def refuse_others_settings(chosen: RewriterKind) -> None:
    args, defaults = chosen.args, KindSettings()
    for kind in KINDS.values():
        for name in kind.own_settings:
            if name not in chosen.own_settings and getattr(args, name) != getattr(defaults, name):
                raise UsageError(f"--{name} is a setting of --kind {kind.name}. Choose that kind, or leave it out.")
