from .configuration_backbone import BackboneStyleConfig


class EditorConfig(BackboneStyleConfig):
    """An editor that masks a sentence's telling words, and fills them in with a pretrained encoder-decoder.

    Args:
        phrase_count: How many phrases of one to three words have a weight for each style.
        keep_subjects: What a sentence is about is not masked.
        ranking_weights: Those of `editor_ranking.Weights` that were fitted. The others have their defaults.

    Example:
        >>> EditorConfig.from_pretrained("model_cards/yelp-sentiment-editor").style_names
    """

    model_type = "disentangle_editor"
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_editor.EditorConfig",
        "AutoModel": "modeling_editor.EditorModel",
    }

    backbone: str | None = "google-t5/t5-small"
    lora_rank: int = 6
    phrase_count: int = 1
    keep_subjects: bool = True
    ranking_weights: dict[str, float] | None = None
