from transformers import PreTrainedConfig

from ...pretrained.kinds import CROSS_ENCODER_MARKS
from ...pretrained.model_files import SENTENCE_SETTINGS as SENTENCE_SETTINGS


def is_cross_encoder(config: PreTrainedConfig) -> bool:
    return any(hasattr(config, mark) for mark in CROSS_ENCODER_MARKS)
