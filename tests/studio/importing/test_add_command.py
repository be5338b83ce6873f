import json

import pytest

from mva_runtime.files import MAX_BYTES
from studio.access import COMMAND_LINE
from studio.workspaces import gate, service
from tests.studio.importing.support import (
    AMBIGUOUS,
    PEOPLE,
    PETS_API,
    RESOURCES,
    call,
    pets_server,
    shop_database,
    tools,
    write,
)


def test_add_drafts_safe_tools_that_the_running_server_serves(cli, workspace, tmp_path):
    added = cli("add", workspace.slug, write(tmp_path / "people.json", PEOPLE))

    assert "Tools: list_people, get_person" in added.out and "password_hash" in added.out
    assert call(workspace, "get_person", id="P1") == '{"id":"P1","email":"[REDACTED]","team":"red"}'
    assert "ada@example.com" in call(workspace, "list_people", "admin")


def test_add_works_before_the_first_start(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MVA_STUDIO_HOME", str(tmp_path / "new home"))

    assert "revision 2 of crm" in cli("add", "crm", write(tmp_path / "people.json", PEOPLE)).out
    assert '"team":"blue"' in cli("preview", "crm", "list_people", "--role", "viewer").out


def test_a_repeat_changes_nothing_and_another_file_overwrites_nothing(cli, workspace, tmp_path):
    file = write(tmp_path / "people.json", PEOPLE)
    cli("add", workspace.slug, file)

    assert "no revision was saved" in cli("add", workspace.slug, file).out
    assert "list_people_2" in cli("add", workspace.slug, write(file, [{"id": "Z", "age": 3}])).out
    assert workspace.latest().samples["people"] == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"id": 1,}]', "broken at line 1"),
        ("", "The file is empty"),
        ('{"a":' * 70 + "1" + "}" * 70, "more than 64 levels"),
        (None, "larger than 50 MB"),
        ("SQLite format 3\0 and no more", "cannot be read as a SQLite database"),
    ],
    ids=["broken", "empty", "deep", "large", "damaged database"],
)
def test_a_bad_file_is_explained_and_makes_no_workspace(cli, studio, tmp_path, content, cause):
    file = write(tmp_path / "bad.json", " " * (MAX_BYTES + 1) if content is None else content)

    added = cli("add", "unmade", file)

    assert added.code == 1 and cause in added.err
    with studio.store.read() as db:
        assert service.find(db, "unmade") is None


def test_an_ambiguous_file_names_the_flag_that_settles_it(cli, workspace, tmp_path):
    file = write(tmp_path / "bills.csv", AMBIGUOUS)

    assert "--dates day-first  (2024-02-01)" in cli("add", workspace.slug, file).err
    cli("add", workspace.slug, file, "--dates", "day-first")
    assert workspace.latest().samples["bills"][0] == {"id": "A", "due": "2024-02-01"}


def test_entries_can_be_picked_and_named(cli, workspace, tmp_path):
    file = write(tmp_path / "all.json", RESOURCES)

    assert "Nearest: orders" in cli("add", workspace.slug, file, "--entry", "order").err
    cli("add", workspace.slug, file, "--entry", "orders", "--name", "purchases")
    assert tools(workspace) == ["get_purchase", "list_purchases"]


def test_under_review_an_import_waits(cli, studio, workspace, tmp_path):
    with studio.store.write() as db:
        gate.set_review(db, COMMAND_LINE, workspace.row, required=True)

    assert "review" in cli("add", workspace.slug, write(tmp_path / "a.json", PEOPLE)).out


def test_replacing_rows_keeps_new_columns_from_agents(cli, workspace, tmp_path):
    cli("add", workspace.slug, write(tmp_path / "people.json", PEOPLE))
    before = workspace.latest().catalog
    newer = write(tmp_path / "newer.csv", "ID,Team,salary\nP9,red,100\n")

    replaced = cli("add", workspace.slug, newer, "--replace", "people")

    assert "add fields: salary." in replaced.out and "not in this file: email, password_hash." in replaced.out
    assert workspace.latest().catalog == before
    assert "P9" in (text := call(workspace, "list_people", "admin")) and "salary" not in text
    unrelated = write(tmp_path / "other.json", [{"x": 1}])
    assert "Import it as new data" in cli("add", workspace.slug, unrelated, "--replace", "people").err


def test_a_column_that_is_declared_as_text_is_replaced_as_text(cli, workspace, tmp_path):
    cli("add", workspace.slug, write(tmp_path / "bays.csv", "id,Aisle Name\n1,010\n"))
    newer = write(tmp_path / "newer.csv", "id,aisle_name\n1,1.10\n2,110\n")
    cli("add", workspace.slug, newer, "--replace", "bays")
    assert [row["aisle_name"] for row in json.loads(call(workspace, "list_bays"))] == ["1.10", "110"]


def test_two_workspaces_use_one_name_for_different_databases(cli, studio, owner, workspace, tmp_path):
    other = studio.workspace(owner)
    for space, title in ((workspace, "Blue"), (other, "Green")):
        cli("add", space.slug, shop_database(tmp_path / f"{title} 100%? #é" / "shop.sqlite", title))

    assert workspace.latest().catalog.connection_names == other.latest().catalog.connection_names == ["shop"]
    assert json.loads(call(workspace, "get_album", id=1))["title"] == "Blue"
    assert json.loads(call(other, "get_album", id=1))["title"] == "Green"
    assert "no revision was saved" in cli("add", other.slug, tmp_path / "Green 100%? #é/shop.sqlite").out


def test_an_openapi_document_gives_tools_over_its_base_url(cli, workspace, tmp_path):
    file = write(tmp_path / "pets.json", PETS_API)

    assert "--base-url" in cli("add", workspace.slug, file).err
    with pets_server() as url:
        cli("add", workspace.slug, file, "--base-url", url)
        assert call(workspace, "list_pets") == '[{"kind":"cat"}]'


@pytest.mark.parametrize("name", ["secret", "studio.sqlite"])
def test_the_studios_own_files_are_refused(cli, monkeypatch, tmp_path, name):
    monkeypatch.setenv("MVA_STUDIO_HOME", str(tmp_path))
    cli("connection", "list")

    assert "studio's own" in cli("add", "leak", tmp_path / name).err
