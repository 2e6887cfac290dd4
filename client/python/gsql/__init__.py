"""A client for gsqld whose results become GPU arrays without a copy."""

from psycopg import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
)

from ._column import Column
from ._connection import ColumnDetails, Connection, Cursor, connect
from ._cuda import CudaError
from ._frame import Frame

apilevel = "2.0"
paramstyle = "named"
threadsafety = 2

__all__ = [
    "Column",
    "ColumnDetails",
    "Connection",
    "CudaError",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Error",
    "Frame",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "connect",
]
