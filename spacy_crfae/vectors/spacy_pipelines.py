"""The languages for which spaCy 3.8 publishes word vectors that can be copied."""

# Those of fi, hr, ko, sl, sv and uk are floret vectors, which have no list of words.
_NEWS = {
    "ca",
    "da",
    "de",
    "el",
    "es",
    "fr",
    "it",
    "ja",
    "lt",
    "mk",
    "nb",
    "nl",
    "pl",
    "pt",
    "ro",
    "ru",
}
_WEB = {"en", "zh"}


def pipeline_with_vectors(lang: str) -> str | None:
    if lang not in _NEWS | _WEB:
        return None
    return f"{lang}_core_{'web' if lang in _WEB else 'news'}_lg"
