"""The column that says whose a row is."""

from collections.abc import Sequence

from mva_runtime.definitions.fields import Field, Object
from mva_runtime.naming import snake_case
from mva_runtime.paths import join_path

# Most telling first. `account_id` and `company_id` are left out: they are as often a plain reference.
_TENANT_NAMES = (
    "tenantid", "tenant", "tenantuuid", "tenantkey", "tenantslug", "tenantcode",
    "orgid", "organizationid", "organisationid", "orguuid", "organizationuuid", "workspaceid",
    "mandantid", "mandantenid", "mandantennummer", "mandant",
)  # fmt: skip
_ID_KINDS = ("string", "integer", "enum", "number", "decimal")


def is_tenant_name(name: str) -> bool:
    return _squeezed(name) in _TENANT_NAMES


def find_tenant(fields: Sequence[Field]) -> Field | None:
    """The likely tenant field. For `tenant: {id: ...}` it is a new one that lifts the id."""
    named = [field for field in fields if is_tenant_name(field.name)]
    for field in sorted(named, key=lambda field: _TENANT_NAMES.index(_squeezed(field.name))):
        if field.kind in _ID_KINDS:
            return field
        for part in field.parts if isinstance(field, Object) else ():
            if part.name == "id" and part.kind in _ID_KINDS:
                path = join_path((*field.raw_path, *part.raw_path))
                lifted = Field.from_json(part.to_json() | {"name": f"{field.name}_id", "path": path})
                return None if any(other.name == lifted.name for other in fields) else lifted
    return None


def _squeezed(name: str) -> str:
    return snake_case(name).replace("_", "")
