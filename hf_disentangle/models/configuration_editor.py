from .configuration_base import StyleConfig


class EditorConfig(StyleConfig):
    """An editor that masks a sentence's telling words, and fills them in with a pretrained encoder-decoder.

    Args:
        backbone: Its Hub id or folder.
        backbone_revision: Its commit on the Hub.
        backbone_fingerprint: A hash of its weights. Any others are refused.
        hidden_size: Its width.
        phrase_count: How many phrases of one to three words have a weight for each style.
        lowercase: The training text was lower-cased, so the backbone reads input that way.
        keep_subjects: What a sentence is about is not masked.
        ranking_weights: Those of `editor_ranking.Weights` that were fitted. The others have their defaults.
    """

    model_type = "disentangle_editor"
    keys_to_ignore_at_inference = ["latent"]  # noqa: RUF012
    saved_classes = {  # noqa: RUF012
        "AutoConfig": "configuration_editor.EditorConfig",
        "AutoModel": "modeling_editor.EditorModel",
    }

    backbone: str = "google-t5/t5-small"
    lora_rank: int = 6
    hidden_size: int = 512
    phrase_count: int = 1
    lowercase: bool = False
    pad_token_id: int | None = None
    bos_token_id: int | None = None
    eos_token_id: int | None = None
    backbone_revision: str | None = None
    backbone_fingerprint: str | None = None
    keep_subjects: bool = True
    ranking_weights: dict[str, float] | None = None
