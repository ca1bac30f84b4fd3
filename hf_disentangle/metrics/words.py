import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

#: Chinese, Japanese, Thai, Lao, Burmese and Khmer have no spaces, so each of their characters counts as a word.
UNSPACED = r"\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
WORD_OR_MARK = re.compile(rf"[{UNSPACED}]|\w+(?=n't\b)|n't\b|'\w+|[^\W{UNSPACED}]+|[^\w\s]")


def words(text: str) -> list[str]:
    """Lower-cased words and marks, the same whether or not the text was tokenised before."""
    return WORD_OR_MARK.findall(text.lower().replace("’", "'").replace("__label__", "label"))


def has_fasttext() -> bool:
    return find_spec("fasttext") is not None


@contextmanager
def fasttext_file(lines: Iterable[str]) -> Iterator[str]:
    """fastText trains only from a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "corpus.txt"
        with path.open("w", encoding="utf-8") as stream:
            stream.writelines(f"{line}\n" for line in lines)
        yield str(path)
