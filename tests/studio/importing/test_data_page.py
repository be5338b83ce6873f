import json
import re

import pytest
from playwright.sync_api import expect

from mva_runtime.files import MAX_BYTES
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
from tests.support.browser import assert_accessible
from tests.support.studio import HTMX


@pytest.fixture
def data_page(page, workspace):
    page.goto(f"{workspace.path}/import")
    return page


def press(page, label="Import"):
    page.get_by_role("button", name=label, exact=True).click()


def upload(person, workspace, file, path="/import", **form):
    files = {"file": (file.name, file.read_bytes())}
    return person.post(workspace.path + path, files=files, data=form, headers=HTMX)


def test_paste_and_one_click_lands_on_the_draft_with_its_notes(data_page, workspace):
    assert_accessible(data_page)
    data_page.fill("[name=text]", '[{"id": 9007199254740993, "email": "a@example.com", "api_key": "k"}]')
    press(data_page)

    expect(data_page.locator("#import-report")).to_contain_text(re.compile("api_key.*email", re.DOTALL))
    assert "Record" in data_page.url
    assert "9007199254740993" in call(workspace, "list_records")
    press(data_page, "Dismiss")
    expect(data_page.locator("#import-report")).to_have_count(0)


def test_bad_input_is_explained_and_what_was_pasted_stays(data_page, workspace, tmp_path):
    problem = data_page.locator("#problem")
    for text, cause in (("", "nothing to import"), ("[" * 70 + "]" * 70, "64 levels"), ("[{<b>", "line 1")):
        data_page.fill("[name=text]", text)
        press(data_page)
        expect(problem).to_contain_text(cause)
        expect(data_page.locator("[name=text]")).to_have_value(text)
    assert_accessible(data_page)

    for size, cause in ((0, "The file is empty"), (MAX_BYTES + 1, "the limit is 50 MB")):
        with (file := tmp_path / f"{size}.json").open("wb") as opened:
            opened.truncate(size)
        data_page.set_input_files("[name=file]", file)
        press(data_page)
        expect(problem).to_contain_text(cause)
        expect(data_page.locator(".progress")).to_be_hidden()

    press(data_page, "Remove the file")
    expect(data_page.locator("[name=text]")).to_have_value("[{<b>")
    assert tools(workspace) == []


def test_a_dropped_file_asks_one_question_after_another(data_page, workspace):
    carried = data_page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'bills.csv')); return d }",
        "id;due;total\nA;01/02/2024;1.234\nB;03/04/2024;2.500\n",
    )
    data_page.dispatch_event("h1", "drop", {"dataTransfer": carried})
    for answer in ("month-first", "comma"):
        press(data_page)
        data_page.get_by_label(answer).check()
    assert_accessible(data_page)
    press(data_page)

    data_page.wait_for_url(re.compile("Bill"))
    assert workspace.latest().samples["bills"][0] == {"id": "A", "due": "2024-01-02", "total": 1234}


def test_an_answer_does_not_outlive_the_text_that_it_was_about(data_page):
    data_page.fill("[name=text]", AMBIGUOUS)
    press(data_page)
    data_page.get_by_label("day-first").check()
    data_page.fill("[name=text]", AMBIGUOUS + "C,05/06/2024")

    expect(data_page.locator("#question")).to_be_empty()


def test_the_user_picks_among_several_entries(data_page, workspace):
    data_page.fill("[name=text]", json.dumps(RESOURCES))
    press(data_page)
    for entry in RESOURCES:
        data_page.get_by_label(entry).uncheck()
    press(data_page)
    expect(data_page.locator("#problem")).to_contain_text("at least one")
    assert_accessible(data_page)
    data_page.get_by_label("orders").check()
    press(data_page)

    data_page.wait_for_url(re.compile("Order"))
    assert tools(workspace) == ["get_order", "list_orders"]


def test_replacing_a_sample_says_which_columns_are_new(page, editor, workspace, tmp_path):
    upload(editor, workspace, write(tmp_path / "people.json", PEOPLE))
    page.goto(f"{workspace.path}/import")
    expect(page.locator("#samples")).to_contain_text(re.compile(r"people\s+2\s.*list_people", re.DOTALL))
    page.get_by_role("link", name="Replace").click()
    page.set_input_files("[name=file]", write(tmp_path / "newer.json", [PEOPLE[0] | {"salary": 1}]))
    press(page, "Replace rows")

    expect(page.locator("#import-report")).to_contain_text("until you add fields: salary.")
    assert_accessible(page)


def test_a_replacement_never_overwrites_someone_elses(owner, editor, workspace, tmp_path):
    upload(editor, workspace, write(tmp_path / "people.json", PEOPLE))
    opened = editor.get(f"{workspace.path}/import/replace?sample=people").text
    form = {
        "path": "/import/replace",
        "sample": "people",
        "seen": re.search(r'"seen" value="(.+?)"', opened)[1],
    }
    upload(owner, workspace, write(tmp_path / "a.json", PEOPLE[:1]), **form)

    assert upload(editor, workspace, write(tmp_path / "b.json", PEOPLE[1:]), **form).status_code == 409
    assert workspace.latest().samples["people"] == PEOPLE[:1]


def test_only_the_administrator_uploads_a_database(studio, administrator, editor, workspace, tmp_path):
    file = shop_database(tmp_path / "shop.db")
    workspace.add(administrator, "editor")
    damaged = write(tmp_path / "damaged.db", "SQLite format 3\0")

    assert "administrator" in upload(editor, workspace, file).json()["message"]
    assert upload(administrator, workspace, damaged).status_code == 422
    assert upload(administrator, workspace, file).status_code == 204
    picker = upload(administrator, workspace, file).headers["hx-redirect"]
    file.unlink()
    assert picker.endswith("?connection=shop") and "albums" in editor.get(picker).text
    assert len(list(studio.home.glob(f"databases/{workspace.slug}-*"))) == 1


def test_an_openapi_document_asks_where_the_api_is(open_page, administrator, editor, workspace, tmp_path):
    file = write(tmp_path / "pets.json", PETS_API)
    page = open_page(workspace.add(administrator, "editor"))
    with pets_server() as url:
        assert upload(editor, workspace, file, base_url=url).status_code == 403
        assert upload(editor, workspace, file, connection="pets").status_code == 404
        page.goto(f"{workspace.path}/import")
        page.set_input_files("[name=file]", file)
        press(page)
        page.get_by_label("Base URL").fill(url)
        press(page)
        page.wait_for_url(re.compile("presenters"))

        assert call(workspace, "list_pets") == '[{"kind":"cat"}]'
        assert upload(editor, workspace, file, connection="pets").status_code == 204


def test_an_uploaded_database_goes_with_its_last_connection(cli, studio, administrator, workspace, tmp_path):
    workspace.add(administrator, "editor")
    file = shop_database(tmp_path / f"{workspace.slug}.db")
    upload(administrator, workspace, file)
    [copy] = studio.home.glob(f"databases/{workspace.slug}-*")
    placed = shop_database(copy.with_name(f"mine-{workspace.slug}.sqlite"))
    for name, address in (("twin", copy), ("original", file), ("placed", placed)):
        cli("connection", "add", f"{workspace.slug}-{name}", address)
        assert cli("connection", "remove", f"{workspace.slug}-{name}").code == 0
        assert address.exists()

    assert "--force" in cli("connection", "remove", workspace.slug).err
    assert "is deleted too" in administrator.get(f"/connections/named/{workspace.slug}").text
    administrator.post(f"/connections/named/{workspace.slug}/remove")
    assert not copy.exists()

    upload(administrator, workspace, file)
    [fresh] = studio.home.glob(f"databases/{workspace.slug}-*")
    assert fresh != copy
    assert f"Nothing uses {fresh}" in cli("connection", "change", workspace.slug, "--address", file).out
    assert fresh.exists()
