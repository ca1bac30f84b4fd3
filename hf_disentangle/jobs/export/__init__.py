"""`export`: a model as ONNX or as a plain folder, checked against the model."""
