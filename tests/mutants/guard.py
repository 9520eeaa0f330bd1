"""The guards against faults, each with the edit that takes it out. They are listed in guards/."""

import contextlib
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Guard:
    name: str
    path: str
    kept: str
    removed: str
    # Each is a suite of suites.sh and its arguments, and must fail without the guard.
    tests: list[str] = field(default_factory=list)
    # One more, which must do so by finding an ID that repeats.
    repeat: str | None = None

    @contextlib.contextmanager
    def taken_out(self) -> Iterator[None]:
        """Edits the tree in the working directory."""
        path = Path(self.path)
        source = path.read_text()
        path.write_text(source.replace(self.kept, self.removed))
        try:
            yield
        finally:
            path.write_text(source)


GROUPS = {
    file.stem: [Guard(name, **entry) for name, entry in tomllib.loads(file.read_text()).items()]
    for file in sorted(Path(__file__).with_name("guards").glob("*.toml"))
}
GUARDS = [guard for group in GROUPS.values() for guard in group]
