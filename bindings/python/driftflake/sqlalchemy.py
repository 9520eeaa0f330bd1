"""Primary keys for SQLAlchemy, on sync and async engines.

    class Order(Base):
        id: Mapped[int] = id_column()

The worker number is leased from the database of the engine that inserts the row.
"""

import asyncio
import atexit
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import BigInteger, Connection, Dialect, Engine, event
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.orm import MappedColumn, mapped_column
from sqlalchemy.util import await_only

from ._database import database_url
from ._native import Generator, StoreError, WouldBlockError

__all__ = ["IdDefault", "id_column", "next_id"]


# Each engine has a dialect of its own.
_connect_arguments: WeakKeyDictionary[Dialect, tuple[list[Any], dict[str, Any]]]
_connect_arguments = WeakKeyDictionary()


class IdDefault:
    """A column default. It takes the options of Generator, and opens one for each engine."""

    def __init__(self, **options: Any) -> None:
        self._options = options
        self._generators: WeakKeyDictionary[Dialect, Generator] = WeakKeyDictionary()
        # Collection gives the leases back, and lets a later exit handler open another.
        atexit.register(self._generators.clear)

    def __call__(self, context: DefaultExecutionContext) -> int:
        ids = self.generator(context.root_connection)
        try:
            return ids.try_next_id()
        except StoreError, WouldBlockError:
            return _wait(context.dialect, ids.next_id)

    def generator(self, connection: Connection) -> Generator:
        """Return the generator of a connection's engine. The first call opens it."""
        dialect = connection.dialect
        ids = self._generators.get(dialect)
        if ids is None:
            options: dict[str, Any] = {"database": _database(connection)} | self._options
            ids = self._generators.setdefault(
                dialect, _wait(dialect, partial(Generator, **options))
            )
        return ids

    def close(self) -> None:
        """Give the leases back now. A later insert takes a new one."""
        while self._generators:
            self._generators.popitem()[1].close()


next_id = IdDefault()
"""The column default with no option set."""


def id_column(ids: IdDefault = next_id, **column_options: Any) -> MappedColumn[int]:
    """Declare a 64-bit primary key that gets an ID on insert, unless it has one."""
    # A migration leaves the default out, and would otherwise make the column a serial.
    options: dict[str, Any] = {"primary_key": True, "autoincrement": False} | column_options
    return mapped_column(BigInteger, insert_default=ids, **options)


def _guard_against_alembic() -> None:
    # Only where Alembic is in use, since importing it is slow.
    if "alembic" in sys.modules:
        import_module("._alembic", __package__)


_guard_against_alembic()


@event.listens_for(Engine, "do_connect")
def _remember_arguments(
    dialect: Dialect, _record: object, positional: list[Any], keywords: dict[str, Any]
) -> None:
    # An engine's URL lacks `connect_args`, where TLS is often set. No copy is made, since later
    # listeners may add to them.
    _connect_arguments[dialect] = positional, keywords
    _guard_against_alembic()


def _database(connection: Connection) -> str | None:
    dialect = connection.dialect
    if dialect.name == "sqlite":
        main = connection.exec_driver_sql("PRAGMA database_list").all()[0]
        return database_url("sqlite", {"database": main.file})
    positional, keywords = _connect_arguments.get(dialect, ([], {}))
    if any(positional):
        return database_url(dialect.name, {"dsn": positional[0]})
    # With `creator`, or a listener that makes its own connections, the database is unknown.
    return database_url(dialect.name, keywords) if keywords or positional else None


def _wait[T](dialect: Dialect, call: Callable[[], T]) -> T:
    """Make a call that may block, but not on an async engine's event loop."""
    return await_only(asyncio.to_thread(call)) if dialect.is_async else call()
