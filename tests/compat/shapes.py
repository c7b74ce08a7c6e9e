"""Compares the keys and types of JSON documents."""

from collections.abc import Iterator, Sequence


def breaks(old: Sequence[object], new: Sequence[object], path: str = "") -> Iterator[str]:
    """What a program that reads the old values would trip over in the new ones."""
    if not old:
        return
    if not new:
        yield f"{path} is gone"
        return
    for kind in {type(value) for value in new} - {type(value) for value in old}:
        yield f"{path} may now be {kind.__name__}"
    old_maps, new_maps = ([value for value in side if isinstance(value, dict)] for side in (old, new))
    for key in {key for keys in old_maps for key in keys}:
        was, now = ([keys[key] for keys in side if key in keys] for side in (old_maps, new_maps))
        if len(was) == len(old_maps) and 0 < len(now) < len(new_maps):
            yield f"{path}.{key} may now be missing"
        yield from breaks(was, now, f"{path}.{key}")
    was, now = ([item for value in side if isinstance(value, list) for item in value] for side in (old, new))
    yield from breaks(was, now, f"{path}[]")
