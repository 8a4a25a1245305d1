"""Each sheet of a workbook is a table."""

import datetime as dt

import pytest
from documents import text_row, xlsx
from helpers import write

import wordtally as wt

xlsxwriter = pytest.importorskip("xlsxwriter")


def saved(*sheets, at=(0, 0), **options):
    """Write sheets of rows. A cell may be a pair of a value and its number format."""
    with xlsxwriter.Workbook("a.xlsx", options) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for row, cells in enumerate(rows, at[0]):
                for column, cell in enumerate(cells, at[1]):
                    value, *form = cell if isinstance(cell, tuple) else (cell,)
                    sheet.write(
                        row, column, value, *[book.add_format({"num_format": f}) for f in form]
                    )
    return "a.xlsx"


def cells(name, **options):
    return dict(wt.count(name, tokenizer="line", **options).items())


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_values_as_text(options):
    shown = {
        "7": 7.0,
        "-3": -3,
        "0.3": 0.1 + 0.2,
        "0.5": (0.5, "0%"),
        "12": (12, '[Red]0 "days"'),
        "13": (13, "0.00E+00"),
        "TRUE": True,
        "007": "007",
        "a\x01_x0041_": "a\x01_x0041_",
        "2024-02-29": (dt.date(2024, 2, 29), 14),
        "2024-03-01 08:30:00": (dt.datetime(2024, 3, 1, 8, 30), "d/m/yy h:mm"),
        "08:30:05": (dt.time(8, 30, 5), "hh:mm:ss"),
        "36:00:00": (1.5, "[h]:mm"),
    }
    name = saved([["text"], *([value] for value in shown.values())], **options)
    assert cells(name) == dict.fromkeys(shown, 1)


def test_runs_readings_formulas_and_errors():
    rich = "<si><r><t>har</t></r>\n<r><t>bour</t></r><rPh><t>x</t></rPh></si>"
    rows = [
        '<c t="s"><v>0</v></c>',
        '<c t="str"><f>A2&amp;"x"</f><v>low_x000D_tide</v></c>',
        '<c t="e"><v>#N/A</v></c>',
        "<c><f>1+1</f></c>",
    ]
    write("a.xlsx", xlsx(text_row("text") + "".join(f"<row>{row}</row>" for row in rows), rich))
    assert cells("a.xlsx") == {"harbour": 1, "low": 1, "tide": 1}


def test_the_header_is_found_as_in_csv():
    rows = [["A survey"], [], ["id", " Text ", "year"], [1, "low", 1990], [], [2, None, 1991]]
    name = saved([*rows, ["id", "Text", "year"], [3, "tide", 2000]], at=(2, 3))
    assert cells(name) == {"low": 1, "tide": 1}
    assert cells(name, where="year>1995", field=["text", "id"]) == {"tide": 1, "3": 1}
    table = wt.count(name, per_document=True)
    assert list(table) == [("a.xlsx:1", "low", 1), ("a.xlsx:3", "tide", 1)]


def test_several_sheets():
    tables = [["id", "text"], [1, "low"]], [], [["text", "id"], ["tide", 2]]
    assert cells(saved(*tables)) == {"low": 1, "tide": 1}
    with pytest.warns(wt.LeftOutWarning, match="Sheet1"):
        assert cells(saved([["total", "mean"], [2, 1]], *tables)) == {"low": 1, "tide": 1}
    with pytest.raises(wt.InputError, match=r"a\.xlsx, sheet 'Sheet1'.*id, text"):
        cells(saved(*tables), field="body")
    with pytest.raises(wt.InputError, match="Sheet2"):
        cells(saved(tables[0], [["id", "body"], [1, "text"]]))


def test_a_cell_in_the_far_corner_costs_nothing():
    corner = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    assert cells(write("a.xlsx", xlsx(text_row("text") + text_row("tide") + corner))) == {"tide": 1}


def test_a_workbook_that_was_written_here_reads_back():
    tally = wt.count_texts(["=1+1 007 <a> _x0041_ \x01"])
    tally.save("a.xlsx")
    assert wt.count("a.xlsx", field="word") == tally
