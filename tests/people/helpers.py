from hf_disentangle.people.reader import Reader


def find_names(texts, tagger):
    """The start and end of each name that is written as words, without its title."""
    return [
        [(mention.start, mention.end) for mention in reading.mentions if mention.form not in ("address", "slot")]
        for reading in Reader(tagger, english=False).read(list(texts))
    ]
