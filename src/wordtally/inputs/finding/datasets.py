"""The folders that Hugging Face's `datasets` saves, where other files describe the data."""

from wordtally.inputs.sources import Source

INFO, SPLITS, DATA = "dataset_info.json", "dataset_dict.json", ".arrow"
BESIDE_DATA = (INFO, SPLITS, "state.json", "LICENSE")
CACHE, LOCK = "cache-", ".lock"  # a cache holds what `map` made of the same rows


def may_belong(name: str) -> bool:
    return name.endswith((INFO, SPLITS, "/state.json", DATA))


def data_only(sources: list[Source]) -> list[Source]:
    """Drop the files that describe a saved dataset, and its caches."""
    if not any(source.name.endswith(DATA) for source in sources):
        return sources
    paths = [source.path.rpartition("/")[::2] for source in sources]
    with_data = {folder for folder, name in paths if name.endswith(DATA)}
    saved = with_data & {folder for folder, name in paths if name in (INFO, "state.json")}
    above = {folder.rpartition("/")[0] for folder in with_data}

    def is_data(folder: str, name: str) -> bool:
        if folder in saved:
            return not (name in BESIDE_DATA or name.startswith(CACHE) or name.endswith(LOCK))
        return name != SPLITS or folder not in above

    return [source for source, path in zip(sources, paths, strict=True) if is_data(*path)]
