"""Looking at a live database, and drafting models, presenters and tools from its tables."""

from mva_runtime.sources.sql.drafting.comparing import Difference, compare, declare
from mva_runtime.sources.sql.drafting.indexes import MissingIndex, missing_indexes
from mva_runtime.sources.sql.drafting.limiting import with_row_limit
from mva_runtime.sources.sql.drafting.scopes import RowLimit
from mva_runtime.sources.sql.drafting.served import Served, served_tables
from mva_runtime.sources.sql.drafting.statements import Trial, bound_names, draft_statement
from mva_runtime.sources.sql.drafting.surveys import Survey, SurveyError, survey
from mva_runtime.sources.sql.drafting.tables import draft_tables
from mva_runtime.sources.sql.drafting.writes import (
    OPERATIONS,
    Operation,
    with_write_tool,
    writable_fields,
    write_tool,
)

__all__ = [
    "OPERATIONS", "Difference", "MissingIndex", "Operation", "RowLimit", "Served", "Survey", "SurveyError",
    "Trial", "bound_names", "compare", "declare", "draft_statement", "draft_tables", "missing_indexes",
    "served_tables", "survey", "with_row_limit", "with_write_tool", "writable_fields", "write_tool",
]  # fmt: skip
