"""The names that make up a saved model. They say what a loader reads, and never whose a file is.

Each is a pattern that means the same to `Path.glob` and to the Hub's client.
"""

from collections.abc import Iterable
from pathlib import Path

#: The job of all that saves a model, with its card and its figures.
MODEL = "model"
CARD_FILE, RESULTS_FILE, SETTINGS_FILE = "README.md", "all_results.json", "run_settings.json"
#: Each may say that a gate was passed.
AUDIT_FILE, SWAP_FILE, PAGE_FILE = VERDICTS = ("audit.json", "swap.json", "report.html")
SET_ASIDE_FOLDER = "replaced"
PICKLED_ARGUMENTS_FILE = "training_args.bin"  # it holds the Hub token, if that was passed as an argument

#: Each makes a folder load in some way. Without `modules.json`, the last two would load as the plain encoder.
ENTRY_FILES = ("eraser.json", "modules.json", "adapter_config.json", "config.json")

MODULE_FOLDERS = [
    f"{place}_{kind}"
    for place in ("[0-9]", "[0-9][0-9]", "query_[0-9]", "document_[0-9]")
    for kind in ("Transformer", "StaticEmbedding", "Pooling", "Normalize", "Dense", "LayerNorm", "Dropout", "Router")
]
WEIGHTS = (
    *("model.safetensors", "model-[0-9]*-of-*.safetensors", "adapter_model.safetensors"),
    "model.before-eraser/weights.safetensors",
    *("pytorch_model.bin", "pytorch_model-[0-9]*-of-*.bin", "adapter_model.bin"),
    *(f"{folder}/*.safetensors" for folder in MODULE_FOLDERS),
)
NETWORK = (
    *WEIGHTS,
    *("config.json", "generation_config.json", "model.safetensors.index.json", "pytorch_model.bin.index.json"),
    *("adapter_config.json", "classifier_config.json", "bottleneck.safetensors", "onnx/model*.onnx*"),
    *("modules.json", "config_sentence_transformers.json", "sentence_bert_config.json", "router_config.json"),
    *(f"{folder}/*.json" for folder in MODULE_FOLDERS),
)
#: With those in formats that we do not write, and which some loader prefers to ours.
ANY_WEIGHTS = (
    *WEIGHTS,
    *("model.*.safetensors", "pytorch_model*.bin", "consolidated*.safetensors", "model.pt", "model.pth", "model.ckpt*"),
    *("*.onnx", "*.onnx_data", "*.onnx.data", "*.ort", "*.gguf", "*.tflite", "openvino_*", "rust_model.ot"),
    *("tf_model*.h5", "flax_model*.msgpack", "model.weights.h5", "saved_model.pb"),
    *("onnx/*.onnx*", "openvino/*.xml", "openvino/*.bin", "coreml/**/*.mlmodel", "coreml/**/*.bin"),
    *("[0-9]*_*/model.safetensors", "[0-9]*_*/pytorch_model.bin", "[0-9]*_*/*.onnx", "[0-9]*_*/onnx/*.onnx*"),
)
LOADED = (*NETWORK, *ANY_WEIGHTS)
TOKENIZER = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja"),
    *("vocab.txt", "vocab.json", "merges.txt", "bpe.codes", "tokenizer.model", "spiece.model", "spm.model"),
    *("sentencepiece.bpe.model", "source.spm", "target.spm", "preprocessor_config.json", "processor_config.json"),
)
ERASER = ("eraser.json", "eraser.safetensors")
SHARED_REPORTS = (CARD_FILE, RESULTS_FILE, "frontier.png")
LOCAL_REPORTS = (*VERDICTS, "fitted_rows.npy")
#: What a job that saves a model claims.
MODEL_FILES = (*LOADED, *TOKENIZER, *ERASER, *SHARED_REPORTS)


def files_in(folder: Path, patterns: Iterable[str]) -> set[str]:
    found = (path for pattern in patterns for path in folder.glob(pattern))
    return {path.relative_to(folder).as_posix() for path in found if path.is_file()}
