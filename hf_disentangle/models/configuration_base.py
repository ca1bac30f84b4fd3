from typing import Any, ClassVar

from transformers import PreTrainedConfig

FORMAT_VERSION = 1
IGNORED_LABEL = -100


def pipeline_entry() -> dict[str, Any]:
    """Made anew each time, since `pipeline` edits it in place."""
    return {"style-transfer": {"impl": "pipeline_style.StyleTransferPipeline", "pt": ["AutoModel"]}}


class VersionedConfig(PreTrainedConfig):
    #: Lets a saved model load where the package is not installed.
    saved_classes: ClassVar[dict[str, str]] = {}

    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model has format version {self.format_version}, and this code reads up to {FORMAT_VERSION}. "
                "Upgrade hf-disentangle."
            )
        for name, config_class in self.sub_configs.items():
            if isinstance(stored := getattr(self, name), dict):
                setattr(self, name, config_class.for_model(**stored))
        super().__post_init__(**kwargs)
        self.auto_map = dict(self.saved_classes)


class StyleConfig(VersionedConfig):
    """All but the styles' names are calibrated, and a model without them skips those checks.

    Args:
        style_names: The attribute's values, in the order of their ids.
        status_limits: Those of `StatusLimits`.
        languages: The codes of those that it was trained on.
        rude_styles: The styles in which swearing is common.
    """

    style_names: list[str] | tuple[str, ...] = ("0", "1")
    status_limits: dict[str, float | None] | None = None
    languages: list[str] | None = None
    rude_styles: list[str] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        self.style_names = list(self.style_names)
        super().__post_init__(**kwargs)
        # With this entry, `pipeline` runs the folder's code. The installed package has registered its own instead.
        self.__dict__.pop("custom_pipelines", None)
        if __name__.startswith("transformers_modules."):
            self.custom_pipelines = pipeline_entry()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"custom_pipelines": pipeline_entry()}

    def style_id(self, name: object) -> int:
        """The id of a style's name, in any case."""
        folded = [style.casefold() for style in self.style_names]
        wanted = str(name).strip().casefold()
        if wanted not in folded:
            raise ValueError(f"The model has no style {name!r}. Choose one of: {', '.join(self.style_names)}.")
        return folded.index(wanted)

    def may_swear(self, style: int) -> bool:
        """Also true where our English list of swear words does not apply."""
        return self.style_names[style] in (self.rude_styles or ()) or "en" not in (self.languages or ["en"])

    def is_civil(self, style: int) -> bool:
        """Whether having no rude words is what sets it apart from another style."""
        return bool(self.rude_styles) and not self.may_swear(style)

    @property
    def written_styles(self) -> list[str]:
        """The styles that it can rewrite into."""
        return list(self.style_names)

    def target_id(self, name: object) -> int:
        """The id of a style to write in. Without a name, that of the only one."""
        written = ", ".join(self.written_styles)
        if name is None and len(self.written_styles) > 1:
            raise ValueError(f"Name the target style with to=, one of: {written}.")
        target = self.style_id(self.written_styles[0] if name is None else name)
        if self.style_names[target] not in self.written_styles:
            raise ValueError(f"The model was not trained to write {name!r}. It rewrites only into: {written}.")
        return target
