"""The files here travel with saved models. They import each other, torch, transformers and what a card lists."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration_direct import DirectConfig
from .configuration_editor import EditorConfig
from .configuration_fair import FairConfig
from .configuration_gru import GruStyleConfig
from .configuration_soft import SoftAutoencoderConfig
from .modeling_direct import DirectModel
from .modeling_editor import EditorModel
from .modeling_fair import FairForSequenceClassification, FairModel
from .modeling_gru import GruStyleModel
from .modeling_soft import SoftAutoencoderModel
from .pipeline_style import StyleTransferPipeline

__all__ = [
    "DirectConfig",
    "DirectModel",
    "EditorConfig",
    "EditorModel",
    "FairConfig",
    "FairForSequenceClassification",
    "FairModel",
    "GruStyleConfig",
    "GruStyleModel",
    "SoftAutoencoderConfig",
    "SoftAutoencoderModel",
]

for model_class in (GruStyleModel, SoftAutoencoderModel, EditorModel, DirectModel, FairModel):
    AutoConfig.register(model_class.config_class.model_type, model_class.config_class)
    AutoModel.register(model_class.config_class, model_class)
    model_class.config_class.register_for_auto_class()
    model_class.register_for_auto_class("AutoModel")
AutoModelForSeq2SeqLM.register(GruStyleConfig, GruStyleModel)
AutoModelForSequenceClassification.register(FairConfig, FairForSequenceClassification)
FairForSequenceClassification.register_for_auto_class("AutoModelForSequenceClassification")
PIPELINE_REGISTRY.register_pipeline("style-transfer", pipeline_class=StyleTransferPipeline, pt_model=AutoModel)
