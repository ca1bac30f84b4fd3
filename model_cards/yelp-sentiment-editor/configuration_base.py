from typing import Any, ClassVar

from transformers import PreTrainedConfig

FORMAT_VERSION = 1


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
        super().__post_init__(**kwargs)
        self.auto_map = dict(self.saved_classes)


class StyleConfig(VersionedConfig):
    """`style_names` are the attribute's values, in the order of their ids."""

    style_names: list[str] | tuple[str, ...] = ("0", "1")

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
