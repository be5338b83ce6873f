import io
import secrets
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from sqlalchemy import make_url

from studio.connections import addresses, details, grants, service
from studio.connections.tables import Kind
from studio.db import Store
from studio.errors import Invalid, Unavailable
from studio.settings import Settings
from studio.workspaces import audit
from tests.studio.importing.support import PETS_API, call, pets_server, shop_database, write
from tests.support.browser import assert_accessible
from tests.support.studio import HTMX

SECRET = "hunter2-s3cr3t-and-then-some"


@pytest.fixture
def name():
    return f"c{secrets.token_hex(4)}"


@pytest.fixture
def pets(cli, workspace, name, tmp_path):
    """A workspace with a tool over the connection `name`."""
    with pets_server() as url:
        cli("add", workspace.slug, write(tmp_path / f"{name}.json", PETS_API), "--base-url", url)
        yield url


def opened(studio, workspace, name):
    with studio.store.read() as db:
        return grants.open(db, workspace.row, name)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        (f"postgres://ro:{SECRET}@db.test/erp", "postgresql+psycopg://ro@db.test/erp"),
        (f"postgresql://db.test/erp?password={SECRET}&sslmode=require", "db.test/erp?sslmode=require"),
        (f"mysql://ro@db.test/erp?passwd={SECRET}", "mysql+pymysql://ro@db.test/erp"),
        (f"https://ro:{SECRET}@api.test/v1", "https://api.test/v1"),
        (f"https://api.test/s/{SECRET}/mcp", "https://api.test/s/***/mcp"),
        (f"https://api.test/v1?units=metric&appid={SECRET}", "https://api.test/v1?units=metric"),
        (f"https://api.test/mcp?v=2&api_key={SECRET}", "https://api.test/mcp?v=2"),
    ],
)
def test_a_secret_in_an_address_is_split_off_and_never_shown(
    cli, studio, administrator, workspace, name, address, shown
):
    said = cli("connection", "add", name, address, "--workspace", workspace.slug).out
    assert cli("connection", "change", name).out == f"Changed {name}.\n"
    pages = [administrator.get(path).text for path in ("/connections", f"/connections/named/{name}")]
    pages.append(cli("connection", "list").out)
    with studio.store.read() as db:
        kept = [service.get(db, name).model_dump(), audit.recent(db, None), audit.recent(db, workspace.row)]

    assert all(shown in page for page in pages)
    assert SECRET not in repr([said, pages, kept])
    connection = opened(studio, workspace, name)
    assert SECRET in connection.secret + connection.address


@settings(max_examples=50, derandomize=True)
@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_any_password_survives_the_split(password):
    login = f"ro:{quote(password, safe='')}"

    assert addresses.split_sql(f"mysql://{login}@h/d") == ("mysql+pymysql://ro@h/d", (password, "", ""))
    assert addresses.split_web(f"https://{login}@h/d") == ("https://h/d", (f"ro:{password}", "", ""))


@pytest.mark.parametrize(
    "address",
    [
        f"host=db password={SECRET}",
        f"oracle://a:{SECRET}@db",
        f"mysql://a:x@{SECRET}@db/erp",
        f"https://a:{SECRET}/x@api.test",
        f"https://a:12/{SECRET}@api.test",
        f"mysql://a:{SECRET}/erp",
    ],
)
def test_a_refusal_does_not_repeat_the_address(cli, name, address):
    refused = cli("connection", "add", name, address)

    assert refused.code == 1 and SECRET not in refused.err


def test_a_secret_reaches_its_upstream_and_is_cleared_when_the_address_changes(
    cli, monkeypatch, workspace, name, pets
):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{SECRET}\n"))
    cli("connection", "change", name, "--ask-secret")
    cli("connection", "change", name, "--address", pets)
    assert "Bearer" in call(workspace, "list_pets")

    with pets_server() as elsewhere:
        assert "secret was cleared" in cli("connection", "change", name, "--address", elsewhere).out
        assert call(workspace, "list_pets") == '[{"kind":"cat"}]'


def test_a_variable_must_have_the_prefix_and_goes_with_the_address(cli, monkeypatch, studio, workspace, name):
    add = ("connection", "add", name, "https://api.test", "--workspace", workspace.slug, "--secret-variable")
    for variable in ("MVA_STUDIO_SECRET", "MVA_STUDIO_DATABASE_URL", "HOME"):
        assert "must start with MVA_SECRET_" in cli(*add, variable).err
    cli(*add, "MVA_SECRET_CRM")
    assert "MVA_SECRET_CRM is not set" in cli("connection", "test", name).err

    monkeypatch.setenv("MVA_SECRET_CRM", SECRET)
    assert opened(studio, workspace, name).secret == SECRET
    cli("connection", "change", name, "--address", "https://other.test")
    assert opened(studio, workspace, name).secret == ""


def test_under_another_studio_secret_it_must_be_entered_again(cli, monkeypatch, name):
    cli("connection", "add", name, f"https://ro:{SECRET}@api.test")
    monkeypatch.setenv("MVA_STUDIO_SECRET", "another secret altogether")

    assert "Enter it again" in cli("connection", "test", name).err


def test_a_workspace_reaches_only_what_it_was_granted(cli, studio, owner, workspace, name, pets):
    other = studio.workspace(owner)
    other.save(workspace.latest().catalog)
    assert "is not set up" in call(other, "list_pets")
    assert f"{other.slug} waits for a connection named {name}" in cli("connection", "list").out

    cli("connection", "add", f"{name}b", pets)
    cli("connection", "grant", f"{name}b", other.slug, "--as", name)
    assert "cat" in call(other, "list_pets")
    assert "already means" in cli("connection", "grant", name, other.slug).err

    cli("connection", "revoke", f"{name}b", other.slug, "--force")
    assert "is not set up" in call(other, "list_pets")


def test_removing_names_the_tools_that_need_it(cli, studio, workspace, name, pets):
    assert f"list_pets in {workspace.slug}" in cli("connection", "remove", name).err
    assert "cat" in call(workspace, "list_pets")

    assert cli("connection", "remove", name, "--force").code == 0
    assert "is not set up" in call(workspace, "list_pets")
    with studio.store.read() as db:
        assert "connection.revoked" in [event.action for event in audit.recent(db, workspace.row)]


def test_an_owner_cannot_create_one(owner, workspace, name):
    form = {"kind": "http", "name": name, "address": "https://api.test", "workspace": workspace.slug}

    assert owner.post("/connections", data=form, headers=HTMX).status_code == 403


def test_the_studios_own_files_are_refused_however_they_are_spelled(studio, tmp_path):
    own = studio.store.settings.database_file
    (tmp_path / "soft").symlink_to(own)
    (tmp_path / "hard").hardlink_to(own)
    spellings = [own, f"{own}-wal", studio.store.settings.secret_file, tmp_path / "soft", tmp_path / "hard"]
    spellings += [
        f"sqlite+pysqlite:///{own.parent}/x/../{own.name}",
        f"sqlite:///file:{own}?mode=ro&uri=true",
    ]
    spellings += [f"file://localhost{own.parent}/%73tudio.sqlite", f"file:{own}?immutable=1"]

    for spelling in spellings:
        with pytest.raises(Invalid, match="studio's own"):
            details.describe(studio.store, Kind.SQL, str(spelling))


def test_a_file_that_later_becomes_a_link_to_the_store_is_not_opened(cli, studio, workspace, name, tmp_path):
    file = shop_database(tmp_path / "shop.db")
    cli("connection", "add", name, file, "--workspace", workspace.slug)
    file.unlink()
    file.symlink_to(studio.store.settings.database_file)

    with pytest.raises(Unavailable, match="studio's own"):
        opened(studio, workspace, name)


def test_the_studios_own_postgresql_database_is_refused(postgres_url, tmp_path):
    store, url = Store(Settings(home=tmp_path, database_url=postgres_url)), make_url(postgres_url)
    by_query = url.set(database="postgres").update_query_dict({"dbname": url.database})

    for own in (url, url.set(host="localhost"), by_query, url.set(username="nobody")):
        with pytest.raises(Invalid, match="studio's own"):
            details.describe(store, Kind.SQL, own.render_as_string(hide_password=False))
    neighbour = url.set(database="postgres").render_as_string(hide_password=False)
    assert details.describe(store, Kind.SQL, neighbour).address.endswith("/postgres")
    store.close()


def test_the_administrator_tests_creates_grants_and_removes_one(
    open_page, administrator, workspace, name, tmp_path
):
    page = open_page(administrator)
    page.goto("/connections/new")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Address").fill(str(tmp_path / "shop.db"))
    page.get_by_role("button", name="Test").click()
    expect(page.locator(".field-error")).to_contain_text("no file at that path")
    shop_database(tmp_path / "shop.db")
    page.get_by_role("button", name="Test").click()
    expect(page.locator("#outcome")).to_contain_text("1 table")
    expect(page.locator(".field-error")).to_have_count(0)
    assert_accessible(page)

    page.get_by_role("button", name="Create connection").click()
    page.locator("select[name=workspace]").select_option(workspace.slug)
    page.get_by_role("button", name="Grant").click()
    expect(page.get_by_role("button", name="Revoke")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Remove", exact=True).click()
    page.get_by_role("button", name="Remove connection").click()
    expect(page.locator("h1")).to_have_text("Connections")
    expect(page.get_by_role("link", name=name)).to_have_count(0)


def test_moved_definitions_are_attached_from_the_list(
    open_page, administrator, studio, owner, workspace, name, pets
):
    moved = studio.workspace(owner)
    moved.save(workspace.latest().catalog)
    page = open_page(administrator)
    page.goto("/connections")
    assert_accessible(page)
    row = page.get_by_role("row").filter(has_text=moved.slug)
    row.get_by_role("combobox").select_option(name)
    row.get_by_role("button", name="Grant").click()
    page.get_by_role("button", name="Remove", exact=True).click()

    expect(page.locator("#remove")).to_contain_text("list_pets")
    assert "cat" in call(moved, "list_pets")
