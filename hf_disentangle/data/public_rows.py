"""Every row of the public corpora that our splits are drawn from, in the order of their files."""

import csv
import html
import io
import pickle
import re
from collections.abc import Iterator
from typing import Any, NoReturn, TextIO

from .downloads import pinned_file

Row = dict[str, Any]
SENTIMENTS = ("negative", "positive")
AMAZON_CATEGORIES = {
    "books": "books",
    "dvd": "movies",
    "video": "movies",
    "electronics": "electronics",
    "kitchen": "kitchen",
}
BIOGRAPHY_WORDS = 30
CROSSNER_DOMAINS = ("ai", "literature", "music", "politics", "science")
CROSSNER_PEOPLE = {"person", "researcher", "writer", "musicalartist", "politician", "scientist"}
JOINED_TO_THE_LAST_WORD = {",", ".", ";", ":", "!", "?", ")", "%", "'", "'s"}
PERSONAL = (
    (r"[\w.+-]+@[\w-]+\.[\w.]*\w", "<email>"),
    (r"(?:https?://|www\.)\S+", "<url>"),
    (r"\b[\w.-]{2,}\.(?:com|org|(?-i:net))\b(?:/\S*)?", "<url>"),
    (r"(?<!\d)(?:(?:\(\d{3}\)|\d{3})[-. ]?\d{3}[-. ]?|\d{3}[-.])\d{4}(?!\d)", "<phone>"),
    (r"(?<!\w)@\w+", "<user>"),
)


def spaced(text: str) -> str:
    return " ".join(text.split())


def scrubbed(text: str) -> str:
    text = spaced(text)
    for pattern, placeholder in PERSONAL:
        text = re.sub(pattern, placeholder, text, flags=re.IGNORECASE)
    return text


def stream_of(repository: str, name: str, encoding: str) -> TextIO:
    return io.StringIO(pinned_file(repository, name).read_bytes().decode(encoding), newline="")


def lines_of(repository: str, name: str, encoding: str = "utf-8") -> list[str]:
    return list(map(spaced, stream_of(repository, name, encoding)))


def records_of(repository: str, name: str, encoding: str = "utf-8", **dialect: Any) -> list[dict[str, str]]:
    return list(csv.DictReader(stream_of(repository, name, encoding), **dialect))


def yelp_small() -> Iterator[Row]:
    """The development and test sentences of Shen et al. (2017) and of Li et al. (2018), the last with rewrites."""
    for index, sentiment in enumerate(SENTIMENTS):
        texts = [
            *lines_of("shentianxiao/language-style-transfer", f"data/yelp/sentiment.dev.{index}"),
            *lines_of("shentianxiao/language-style-transfer", f"data/yelp/sentiment.test.{index}"),
            *lines_of("luofuli/DualRL", f"data/yelp/dev.{index}"),
        ]
        yield from ({"text": text, "sentiment": sentiment} for text in texts)
        names = [f"data/yelp/test.{index}", *(f"references/yelp/reference{writer}.{index}" for writer in range(4))]
        for text, *references in zip(*(lines_of("luofuli/DualRL", name, "latin-1") for name in names), strict=True):
            yield {"text": text, "sentiment": sentiment, "references": references}


def amazon() -> Iterator[Row]:
    """The product reviews of Li et al. (AAAI 2018)."""
    for folder, category in AMAZON_CATEGORIES.items():
        for sentiment in SENTIMENTS:
            for line in lines_of("hsqmlzno1/HATN", f"raw_data/{folder}/review_{sentiment}"):
                yield {
                    "text": scrubbed(html.unescape(html.unescape(line))),
                    "category": category,
                    "sentiment": sentiment,
                }


def amazon_skewed() -> Iterator[Row]:
    for row in amazon():
        kind = "media" if row["category"] in ("books", "movies") else "goods"
        yield {"text": row["text"], "sentiment": row["sentiment"], "kind": kind}


def people() -> Iterator[Row]:
    """The Wikipedia passages of GAP (Webster et al., 2018), once for each gender: a sentence has one or the other."""
    for split in ("development", "test", "validation"):
        for row in records_of(
            "google-research-datasets/gap-coreference", f"gap-{split}.tsv", delimiter="\t", quoting=csv.QUOTE_NONE
        ):
            for gender in ("female", "male"):
                yield {"text": row["Text"], "gender": gender, "page": row["URL"].rpartition("/")[2]}


def paradetox() -> Iterator[Row]:
    """Logacheva et al. (2022)."""
    for row in records_of("s-nlp/paradetox", "paradetox/paradetox.tsv", delimiter="\t"):
        text, *references = (spaced(cell or "") for cell in row.values())
        yield {"text": text, "references": [each for each in references if each]}


def imdb_flips() -> Iterator[Row]:
    """The reviews of Kaushik et al. (2020), each with the edit that reverses it."""
    for split in ("train", "dev", "test"):
        rows = records_of(
            "acmi-lab/counterfactually-augmented-data", f"sentiment/combined/paired/{split}_paired.tsv", delimiter="\t"
        )
        for pair in zip(rows[::2], rows[1::2], strict=True):
            for original, other in (pair, pair[::-1]):
                text, edited = (spaced(row["Text"].replace("<br />", " ")) for row in (original, other))
                yield {"text": text, "sentiment": original["Sentiment"].lower(), "references": [edited]}


def happydb() -> Iterator[Row]:
    """The happy moments of Asai et al. (2018), with the labels of Jaidka et al. (2019)."""
    for name, encoding in (("data/TRAIN/labeled_10k.csv", "utf-8"), ("data/TEST/labeled_17k.csv", "cp1252")):
        for row in records_of("kj2013/claff-happydb", name, encoding):
            yield {
                "text": scrubbed(row["moment"]),
                "social": "social" if row["social"] == "yes" else "not_social",
                "country": {"USA": "usa", "IND": "india"}.get(row["country"]),
                "gender": {"f": "female", "m": "male"}.get(row["gender"]),
            }


class PlainDataUnpickler(pickle.Unpickler):
    """Reads lists, dicts, strings and numbers. A pickle can run code only through a name that it looks up."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"The file holds more than plain data: {module}.{name}")


def bias_in_bios() -> Iterator[Row]:
    """The nurses and surgeons of De-Arteaga et al. (2019), as Lertvittayakumjorn et al. (2020) chose them."""
    with pinned_file("plkumjorn/FIND", "preprocessed_data/all_data_Biosbias2.pickle").open("rb") as stream:
        columns = PlainDataUnpickler(stream).load()
    for split in ("train", "validate", "test"):
        for text, label, gender in zip(*(columns[f"{name}_{split}"] for name in ("text", "y", "gender")), strict=True):
            yield {
                "text": " ".join(text.split()[:BIOGRAPHY_WORDS]),
                "profession": columns["class_names"][label],
                "gender": {"F": "female", "M": "male"}[gender],
            }


def sts_benchmark() -> Iterator[Row]:
    """The English development and test pairs of Cer et al. (2017), scored for similarity from 0 to 5."""
    for split in ("dev", "test"):
        for first, second, score in csv.reader(
            stream_of("PhilipMay/stsb-multi-mt", f"data/stsb-en-{split}.csv", "utf-8")
        ):
            yield {"first": first, "second": second, "similarity": float(score)}


def crossner() -> Iterator[Row]:
    """The Wikipedia sentences of Liu et al. (2021), with the start and end of each person's name and other name."""
    for domain in CROSSNER_DOMAINS:
        for split in ("train", "dev", "test"):
            content = stream_of("zliucr/CrossNER", f"ner_data/{domain}/{split}.txt", "utf-8").read()
            for block in content.strip().split("\n\n"):
                yield marked_sentence([line.split("\t") for line in block.splitlines()]) | {"domain": domain}


def marked_sentence(tagged_words: list[list[str]]) -> Row:
    """Joins words again, and turns their tags (O, B-kind or I-kind) into spans of characters."""
    text = ""
    spans: dict[str, list[list[int]]] = {"people": [], "things": []}
    for word, tag in tagged_words:
        if text and word not in JOINED_TO_THE_LAST_WORD and not text.endswith("("):
            text += " "
        start, text = len(text), text + word
        found = spans["people" if tag[2:] in CROSSNER_PEOPLE else "things"]
        if tag.startswith("B-"):
            found.append([start, len(text)])
        elif tag.startswith("I-"):
            found[-1][1] = len(text)
    return {"text": text, **spans}
