import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path

import pytest

pytest.register_assert_rewrite("binaries")

import binaries


@pytest.fixture
def only_corrections(request: pytest.FixtureRequest) -> Callable[[Iterable[str]], None]:
    """Asserts that a check's differences are exactly those that corrections.toml lists for it."""
    listed = tomllib.loads(Path(__file__).with_name("corrections.toml").read_text()).get(binaries.VERSION, [])
    assert all(correction["reason"] for correction in listed)
    corrected = {
        difference
        for correction in listed
        if request.node.name in correction["checks"]
        for difference in correction["differences"]
    }

    def hold(differences: Iterable[str]) -> None:
        found = set(differences)
        assert not found - corrected, f"differs from {binaries.VERSION}: {sorted(found - corrected)}"
        assert not corrected - found, f"no longer differs; see corrections.toml: {sorted(corrected - found)}"

    return hold
