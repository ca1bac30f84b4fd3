from unittest.mock import Mock

import numpy as np
import pytest

from hf_disentangle.data.labels import LabelSet
from hf_disentangle.jobs.style.scores import RewriteScorer

TEXTS = [f"tea {row}" for row in range(10)]


@pytest.mark.parametrize(("limit", "rows"), [(None, range(10)), (50, range(10)), (4, [0, 3, 6, 9]), (1, [0])])
def test_fluency_is_read_on_at_most_the_limit_of_rows_spread_over_all(limit, rows):
    classifier = Mock(return_value=["good"] * 10, labels=LabelSet.of(["bad", "good"], "sentiment"))
    language_model = Mock()
    RewriteScorer(classifier, {"tea": np.ones(2)}, set(), language_model, limit).score(TEXTS, TEXTS, ["good"] * 10)
    language_model.log_perplexity.assert_called_once_with([TEXTS[row] for row in rows])
