"""What the `evaluate` scripts share."""

import evaluate
from datasets import Features, List, Value

TEXT, TEXT_LIST, VECTOR = Value("string"), List(Value("string")), List(Value("float64"))
LABELS = (Value("string"), Value("int64"))

CITATIONS = {
    "colombo": "Colombo, Clavel and Piantanida (2021). A Novel Estimator of Mutual Information for Learning to "
    "Disentangle Textual Representations.",
    "shibaev": "Shibaev, Olbrich, Jost and Yamshchikov (2023). Quick Estimate of Information Decomposition for Text "
    "Style Transfer. Entropy 25(2).",
}


def metric_info(
    metric: evaluate.Metric, predictions: Value | List, *references: Value | List, paper: str = "colombo"
) -> evaluate.MetricInfo:
    """The info for a metric class, from its docstring. It accepts references of any of the given types."""
    description, _, inputs = metric.__doc__.partition("\n\n")
    features = [Features(predictions=predictions, references=kind) for kind in references]
    return evaluate.MetricInfo(
        description=description,
        citation=CITATIONS[paper],
        inputs_description=inputs,
        features=features or Features(predictions=predictions),
    )
