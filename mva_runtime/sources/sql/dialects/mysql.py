"""MySQL and MariaDB."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Engine, LargeBinary, NullPool, Numeric, cast, create_engine, func
from sqlalchemy.dialects import mysql

from mva_runtime.sources.sql.dialects.base import CONNECT_SECONDS, Dialect, Fault, Sql

# Outside strict mode a value that does not fit is cut short without a word.
_SETTINGS = "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"
_UNICODE = mysql.CHAR(charset="utf8mb4")
_CODES: dict[Fault, tuple[int, ...]] = {
    "timeout": (1205, 1317, 1969, 3024),
    "duplicate": (1062, 1586),
    "reference": (1216, 1217, 1451, 1452),
    "missing": (1048, 1364),
    "value": (1264, 1265, 1292, 1366, 1406, 1644, 3140, 3819, 4025),
    "forbidden": (1044, 1142, 1143, 1290, 1792),
    "conflict": (1213,),
}


class MySql(Dialect):
    title = "MySQL"
    tokenizer = "mysql"
    stops_for_each = False
    explain = "EXPLAIN FORMAT=TRADITIONAL"
    index_lookup = re.compile(r"^(eq_)?ref$")

    def __init__(self, driver: Any, is_over: Callable[[], bool]) -> None:
        from pymysql.constants import FIELD_TYPE

        super().__init__(driver, is_over)
        self._timeout = 0.0
        del driver.decoders[FIELD_TYPE.TIME]  # As text: Python would spell -01:00 as "-1 day, 23:00:00".

    @staticmethod
    def engine(url: URL) -> Engine:
        return create_engine(
            url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"}),
            poolclass=NullPool,
            paramstyle="format",
            isolation_level="AUTOCOMMIT",
            connect_args={
                "connect_timeout": CONNECT_SECONDS,
                "read_timeout": CONNECT_SECONDS,
                "init_command": _SETTINGS,
                "local_infile": False,
            },
        )

    def begin(self, seconds: float, *, writes: bool) -> None:
        if seconds != self._timeout:
            # A server that stops answering must not keep this thread. PyMySQL has no public way to change it.
            self.driver._read_timeout = seconds + CONNECT_SECONDS
            is_mariadb, wait = "MariaDB" in self.driver.get_server_info(), math.ceil(seconds)
            limit = (
                f"max_statement_time = {seconds}"
                if is_mariadb
                else f"max_execution_time = {seconds * 1000:.0f}"
            )
            self.execute(f"SET {limit}, innodb_lock_wait_timeout = {wait}, lock_wait_timeout = {wait}")
            self._timeout = seconds
        if writes:  # What is read after waiting for a lock has to be what the other write left.
            self.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        self.execute("START TRANSACTION" if writes else "START TRANSACTION READ ONLY")

    @contextmanager
    def stream(self, sql: str, values: Sequence[Any], most: int | None) -> Iterator[Any]:
        from pymysql.cursors import SSCursor

        # The server sends every row whether or not it is read, so it is told where to stop.
        self.execute(f"SET sql_select_limit = {most or 'DEFAULT'}")
        try:
            with self.driver.cursor(SSCursor) as cursor:
                cursor.execute(sql, values)
                yield cursor
        finally:
            self.execute("SET sql_select_limit = DEFAULT")

    @staticmethod
    def fault(error: Exception) -> Fault | None:
        return next((fault for fault, codes in _CODES.items() if error.args and error.args[0] in codes), None)

    @staticmethod
    def text(value: Sql) -> Sql:
        return cast(value, _UNICODE)

    @staticmethod
    def exact(value: Sql) -> Sql:
        return cast(cast(value, _UNICODE), LargeBinary)

    @staticmethod
    def number(text: Sql) -> Sql:
        return cast(text, Numeric(65, 20))

    @staticmethod
    def instant(text: Sql) -> Sql:
        return cast(text, mysql.DATETIME(fsp=6))

    @staticmethod
    def contains(whole: Sql, pattern: Sql) -> Sql:
        return (
            func.instr(cast(func.lower(cast(whole, _UNICODE)), LargeBinary), cast(pattern, LargeBinary)) > 0
        )

    @staticmethod
    def pattern(part: str) -> str:
        return part.lower()
