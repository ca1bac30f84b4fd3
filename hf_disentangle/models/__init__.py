"""The files here travel with every saved model, so they import only torch, transformers and each other."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration_gru import GruStyleConfig
from .modeling_gru import GruStyleModel
from .pipeline_style import StyleTransferPipeline

__all__ = ["GruStyleConfig", "GruStyleModel"]

AutoConfig.register(GruStyleConfig.model_type, GruStyleConfig)
AutoModel.register(GruStyleConfig, GruStyleModel)
AutoModelForSeq2SeqLM.register(GruStyleConfig, GruStyleModel)
GruStyleConfig.register_for_auto_class()
GruStyleModel.register_for_auto_class("AutoModel")
PIPELINE_REGISTRY.register_pipeline("style-transfer", pipeline_class=StyleTransferPipeline, pt_model=AutoModel)
