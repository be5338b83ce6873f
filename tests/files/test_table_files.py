import csv
import gc
import io
import zipfile
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from mva_runtime.files import AmbiguousFileError, FileError, ReadOptions, read_file

HEADER = "id,name,amount,paid\n"
BODY = "007,Ada,1234.5,2024-03-15\n012,Bo,-20,2024-01-02\n"
ROWS = [
    {"id": "007", "name": "Ada", "amount": 1234.5, "paid": "2024-03-15"},
    {"id": "012", "name": "Bo", "amount": -20, "paid": "2024-01-02"},
]


def read(data, **options):
    return read_file(data, "bills.csv", ReadOptions(**options)).pick()[0]


def column(*cells, name="value", **options):
    text = f"n;{name}\n" + "".join(f"{number};{cell}\n" for number, cell in enumerate(cells))
    return [list(row.values())[1] for row in read(text, **options).rows]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        HEADER + ",,-,\n" + BODY,
        "\ufeff" + (HEADER + BODY).replace("\n", "\r\n"),
        (HEADER + BODY).replace("\n", "\r").replace(",", "\t"),
        (HEADER + BODY).replace(",", " | "),
        "sep=;\n" + (HEADER + BODY).replace(",", ";"),
        "Bills, first quarter\n\n" + HEADER + BODY,
        "Exported:,2024-04-01\n,Who,What,When\n" + HEADER + BODY,
        HEADER + BODY + ",,,\nTotal,,1214.5,\n\nSource: our own books\n",
        HEADER + BODY.replace("\n", "\n" + HEADER, 1),
        "id;name;amount;paid\n007;Ada;1.234,50;15.03.2024\n012;Bo;20,00-;02.01.2024\n",
        HEADER + '007,Ada,"1,234.50",3/15/2024\n012,Bo,(20.00),1/2/2024\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert read(text.encode()).rows == ROWS


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Yes", "no", "NA"], [True, False, None]),
        (["1", "", "n/a", "NaN", "#DIV/0!"], [1, None, None, None, None]),
        (["US", "NA", "NO"], ["US", "NA", "NO"]),
        (["MALE", "NA", "None"], ["MALE", None, "None"]),
        (["9007199254740993", "1"], ["9007199254740993", "1"]),
        (["1234567890123456.78", "0.10"], ["1234567890123456.78", "0.1"]),
        (["1234567890123456.78", "0.00000001"], ["1234567890123456.78", "0.00000001"]),
        (["8.3945900000000009", "1.5e-3"], [8.39459, 0.0015]),
        (["+4915112345678", "+14155550100"], ["+4915112345678", "+14155550100"]),
        (["12E45", "3E10"], ["12E45", "3E10"]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1,5", "2.5"], ["1,5", "2.5"]),
        (["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        (["5 Mar 2024", "March 6, 2024 1:05 PM"], ["2024-03-05T00:00:00", "2024-03-06T13:05:00"]),
        (["2024-02-30", "2024-02-01"], ["2024-02-30", "2024-02-01"]),
        (["$5", "€6"], ["$5", "€6"]),
    ],
)
def test_each_column_gets_one_type(cells, values):
    assert column(*cells) == values


def test_a_unit_moves_into_the_column_name():
    assert read('n,price\n1,"$1,200.50"\n2,-$3\n').rows == [
        {"n": 1, "price ($)": 1200.5},
        {"n": 2, "price ($)": -3},
    ]


@pytest.mark.parametrize(
    ("cell", "option", "answers"),
    [
        ("01/02/2024", "dates", {"day-first": "2024-02-01", "month-first": "2024-01-02"}),
        ("1.234", "decimal", {"point": 1.234, "comma": 1234}),
        ("45366", "serials", {"dates": "2024-03-15", "numbers": 45366}),
    ],
)
def test_an_ambiguous_column_asks_and_an_option_settles_it(cell, option, answers):
    with pytest.raises(AmbiguousFileError, match=f'Line 2 has "{cell}" in column "due"') as raised:
        column(cell, name="due")
    assert (raised.value.option, list(raised.value.choices)) == (option, list(answers))
    for answer, value in answers.items():
        assert column(cell, name="due", **{option: answer}) == [value]


def test_another_column_settles_a_spelling():
    table = read("a;b\n1.234;2,5\n")
    assert table.rows == [{"a": 1234, "b": 2.5}]
    assert read("lat;b\n48.137;2,5\n").rows == [{"lat": 48.137, "b": 2.5}]
    assert "read as 1234 to agree with another column" in table.notes[0]


@pytest.mark.parametrize("name", ["id", "ICD Code", "product_ids"])
@pytest.mark.parametrize(
    "cells", [["1.1", "1.10"], ["250.00", "250.0"], ["1,2", "101,102"], ["+49", "12E-3"]]
)
def test_codes_are_not_respelled_as_numbers(name, cells):
    assert column(*cells, name=name) == cells
    assert column("12", "13.0", name=name) == [12, 13]


def test_nobody_was_born_in_the_future():
    assert column("3/14/55", "3/14/05", name="Date of birth") == ["1955-03-14", "2005-03-14"]


def test_stray_quotes_in_a_tsv_swallow_no_rows():
    rows = read('n\ttitle\n1\t"Heroes\n2\tLow\n3\tvinyl 12"\n').rows
    assert [row["title"] for row in rows] == ['"Heroes', "Low", 'vinyl 12"']
    assert read('n\ttitle\n1\t"two\nlines"\n').rows == [{"n": 1, "title": "two\nlines"}]


def test_a_file_with_no_header_asks():
    with pytest.raises(AmbiguousFileError, match="looks like data") as raised:
        read(BODY)
    assert raised.value.option == "header"
    assert [row["column_2"] for row in read(BODY, header="none").rows] == ["Ada", "Bo"]


def test_details_as_wide_as_the_table_ask():
    text = "Exported by,Jane\n\nname,qty\nAda,1\n"
    with pytest.raises(AmbiguousFileError, match="Either line 1 or line 3"):
        read(text)
    assert read(text, header="3").rows == [{"name": "Ada", "qty": 1}]


def test_a_line_of_units_joins_the_names_but_a_remark_is_data():
    assert read("name,mass\n,kg\nAda,4\n").rows == [{"name": "Ada", "mass (kg)": 4}]
    assert len(read("name,mass\n,tbd\nAda,4\n").rows) == 2


def test_another_encoding_asks():
    data = "id,name\n1,Zoë\n".encode("cp1252")
    with pytest.raises(AmbiguousFileError, match="Line 2 is not UTF-8"):
        read(data)
    assert read(data, encoding="cp1252").rows == [{"id": 1, "name": "Zoë"}]


def test_repeated_and_missing_names_and_short_lines_lose_nothing():
    assert read(",a,a\n0,x,y\n1,z\n").rows == [
        {"column_1": 0, "a": "x", "a_2": "y"},
        {"column_1": 1, "a": "z", "a_2": None},
    ]


def test_a_firm_called_total_is_data():
    assert len(read("firm,sales\nShell,5\nTotal,7\n").rows) == 2


def test_quotes_in_tsv_may_be_text():
    assert read('n\tsaid\n1\t"Hi" she said\n').rows == [{"n": 1, "said": '"Hi" she said'}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (HEADER, "no rows under the column names"),
        (HEADER + BODY + "013,Cy, Jr,5,2024-01-01\n", "Line 4 has 5 cells, but there are 4"),
        (HEADER + '1,"Ada,2,3\n' + BODY, "Line 2 has a quote that is not closed"),
        ("a," * 1001, "more than 1,000 columns"),
        (b"PK\x03\x04broken", "workbook is damaged"),
        (workbook(Far=[["a"], {"XFD": 1}]), "more than 1,000 columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_tables_are_refused_with_their_cause(data, message):
    with pytest.raises(FileError, match=message):
        read(data)


def test_a_wrong_option_names_the_choices():
    with pytest.raises(FileError, match="day-first, month-first"):
        ReadOptions.from_answers({"dates": "uk", "csrf": "x"})


def test_sheets_are_entries_and_notes_are_not_suggested():
    bills = [
        ["id", "name", "amount", "paid"],
        ["007", "Ada", 1234.5, date(2024, 3, 15)],
        ["012", "Bo", -20, "2 Jan 2024"],
    ]
    rates = [["rate", "at", "live"], [1.234, datetime.fromisoformat("2024-01-01T09:30"), True]]
    contents = read_file(
        workbook(Notes=[["Read me"], ["First"]], Sheet1=bills, Rates=rates, Blank=[]), "bills.xlsx"
    )
    assert [(entry.name, entry.rows) for entry in contents.pick()] == [
        ("bills", ROWS),
        ("Rates", [{"rate": 1.234, "at": "2024-01-01T09:30:00", "live": True}]),
    ]
    assert contents.entries[-1].name == "Notes"


def test_long_integers_in_a_workbook_survive():
    edited = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Ids=[["id"], [424242]]))) as old,
        zipfile.ZipFile(edited, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"424242", b"9007199254740993"))
    assert read(edited.getvalue()).rows == [{"id": "9007199254740993"}]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("mva_runtime.files.workbooks.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(FileError, match="unpacks to more than"):
        read(workbook(Ids=[["id"], [1]]))


records = st.fixed_dictionaries(
    {
        "n": st.integers(-(10**12), 10**12),
        "text": st.text('ab ,;"\t\n', max_size=6).map("x{}x".format),
        "day": st.dates(date(1900, 1, 1)).map(str),
        "sum": st.integers(-(10**12), 10**12).map(lambda cents: cents / 100),
    }
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(records, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_writes_comes_back_equal(rows, separator):
    writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    assert read(text.getvalue()).rows == rows


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(-(10**17), 10**17), st.integers(0, 8))
def test_a_whole_number_of_any_length_keeps_its_digits(start, zeros):
    digits = [str(start * 10**zeros), str(2**53)]
    assert column(*digits) == digits
    [entry] = read_file(workbook(Sheet=[["id"], *([text] for text in digits)]), "ids.xlsx").entries
    assert [row["id"] for row in entry.rows] == digits


def test_ids_that_a_workbook_shows_with_leading_zeros_keep_them():
    book, saved = Workbook(), io.BytesIO()
    for row in (["id", "count"], [7, 7], [1234, 12]):
        book.active.append(row)
    for cell in book.active["A"]:
        cell.number_format = "000"
    book.active["B2"].number_format = "0.00"
    book.save(saved)

    [entry] = read_file(saved.getvalue(), "agents.xlsx").entries

    assert entry.rows == [{"id": "007", "count": 7}, {"id": "1234", "count": 12}]


@pytest.mark.parametrize(
    ("text", "limit"),
    [("a,b" + "\n" * 2_000_001, "2,000,000 lines"), ("[" + "[]," * 5_000_000, "5,000,000 opening brackets")],
    ids=["lines", "brackets"],
)
def test_a_huge_file_of_nothing_is_refused_before_it_is_parsed(text, limit):
    with pytest.raises(FileError, match=limit):
        read_file(text)
    assert gc.isenabled()


def test_months_and_truth_values_in_other_languages():
    assert column("3. März 2024", "1er août 2024", "5 de dic. de 2024", "4 juil. 2024") == [
        "2024-03-03",
        "2024-08-01",
        "2024-12-05",
        "2024-07-04",
    ]
    assert column("WAHR", "nein", "oui", "Sí") == [True, False, True, True]
    assert column("ja", "no", name="language") == ["ja", "no"]


def test_a_comma_in_dollars_marks_thousands_but_a_point_is_in_doubt():
    assert column("$120,000", "$95") == [120000, 95]
    with pytest.raises(AmbiguousFileError):
        column("$120.000")


def test_a_zero_needs_no_currency_sign():
    assert column("0", "1.000,50 €") == [0, 1000.5]


@pytest.mark.parametrize("name", ["PLZ", "Código postal", "Card Last4"])
def test_codes_stay_text_with_no_leading_zero_to_show_it(name):
    assert column("1011", "8033", name=name) == ["1011", "8033"]
