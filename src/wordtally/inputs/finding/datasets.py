"""The folders that Hugging Face's `datasets` saves, where other files describe the data."""

from wordtally.inputs.sources import Source

DESCRIPTIONS = ("/dataset_info.json", "/state.json", "/dataset_dict.json")
DATA = ".arrow"


def may_belong(name: str) -> bool:
    return f"/{name}".endswith((*DESCRIPTIONS, DATA))


def data_only(sources: list[Source]) -> list[Source]:
    """Drop the descriptions beside .arrow files, and the caches of `map` beside those."""
    paths = [f"/{source.path}" for source in sources if source.name.endswith(DATA)]
    if not paths:
        return sources
    folders = {path.rpartition("/")[0] for path in paths}
    above = {folder.rpartition("/")[0] for folder in folders}
    named = {f"/{source.path}" for source in sources if source.name.endswith(".json")}
    dropped = {folder + name for folder in folders for name in DESCRIPTIONS}
    dropped |= {folder + "/dataset_dict.json" for folder in above}
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name.startswith("cache-") and folder + "/dataset_info.json" in named:
            dropped.add(path)
    return [source for source in sources if f"/{source.path}" not in dropped]
