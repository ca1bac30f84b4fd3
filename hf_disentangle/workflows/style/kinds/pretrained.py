"""What the kinds that adapt a pretrained encoder-decoder share."""

from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase

from ....errors import UsageError
from ....inference.loading import loading

LONGEST_SENTENCE = 256  # tokens; these kinds read a sentence at a time


def open_backbone(name: str) -> tuple[PreTrainedConfig, PreTrainedTokenizerBase]:
    with loading(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if not config.is_encoder_decoder:
            raise UsageError(f"{name} is not an encoder-decoder. Try --backbone google-t5/t5-base.")
        return config, AutoTokenizer.from_pretrained(name, model_max_length=LONGEST_SENTENCE)
