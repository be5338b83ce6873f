"""The tables that a workspace already serves: turning writes on, and keeping up with their columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mva_runtime import DefinitionError
from mva_runtime.drafting import EntityName
from mva_runtime.introspection import wire_name
from mva_runtime.sources.sql import drafting
from mva_runtime.sources.sql.drafting import Difference, MissingIndex, Operation, Served
from studio.databases.bench import Bench
from studio.databases.picking import Choice, column_choices, row_limit
from studio.errors import Invalid


@dataclass(frozen=True)
class Standing:
    served: Served
    difference: Difference
    missing_indexes: Sequence[MissingIndex]
    operations: Sequence[Operation]
    """The write tools that it could have."""
    columns: dict[str, str]
    """Those that its rows could be limited by."""


def inspect(bench: Bench) -> list[Standing]:
    standings = []
    with bench.survey() as survey:
        tables = bench.served
        for served, indexes in zip(
            tables, drafting.missing_indexes(survey, bench.catalog, tables), strict=True
        ):
            name = survey.find(served.table)
            is_writable = name is not None and not survey.names[name] and served.presenter is not None
            operations = [
                operation
                for operation in (drafting.OPERATIONS if is_writable else ())
                if (operation == "create" or served.model.key)
                and (operation == "delete" or drafting.writable_fields(served.model, operation))
            ]
            columns = column_choices(survey, name) if name else {}
            standings.append(Standing(served, drafting.compare(survey, served), indexes, operations, columns))
    return standings


def usual_name(served: Served, operation: Operation) -> str:
    return f"{operation}_{EntityName.of(served.model.name).singular}"


def turn_on(
    bench: Bench,
    served: Served,
    operation: Operation,
    name: str,
    fields: Sequence[str],
    roles: Sequence[str],
    confirmed: str | None,
) -> str:
    name = name.strip() or usual_name(served, operation)
    if wire_name(name) in bench.catalog.blueprint.by_wire_name:
        raise Invalid.at("name", f"There is already a tool called {name}.")
    if bench.catalog.roles and not roles:
        raise Invalid.at("roles", "Choose who may call it.")
    try:
        catalog = drafting.with_write_tool(
            bench.catalog, bench.name, served, operation, name=name, fields=fields, roles=roles
        )
    except DefinitionError as error:
        raise Invalid(" ".join(problem.message for problem in error.problems)) from None
    return f"Added {wire_name(name)}. {bench.save(catalog, f'Added {name}', confirmed)}"


def limit_rows(bench: Bench, choice: Choice, confirmed: str) -> str:
    limit = row_limit(choice)
    if limit is None:
        raise Invalid.at("column", "Choose a column.")
    with bench.survey() as survey:
        try:
            catalog = drafting.with_row_limit(survey, bench.catalog, bench.name, limit)
        except DefinitionError as error:
            raise Invalid.at("column", str(error)) from None
    names = ", ".join(model.name for model in catalog.models if model not in bench.catalog.models)
    if not names:
        raise Invalid.at("column", "That limit is already there.")
    outcome = bench.save(catalog, f"Limited {limit.table} by the caller's {limit.attribute}", confirmed)
    return f"Keys now need {limit.attribute} for {names}. {outcome}"


def declare(bench: Bench, served: Served, columns: Collection[str], confirmed: str) -> str:
    with bench.survey() as survey:
        catalog, notes = drafting.declare(survey, bench.catalog, served, columns)
    if catalog == bench.catalog:
        raise Invalid("Tick the columns to declare.")
    outcome = bench.save(catalog, f"Declared {', '.join(columns)} on {served.model.name}", confirmed)
    return " ".join(["Declared.", *notes, outcome])
