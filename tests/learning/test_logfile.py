import csv
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babysit.errors import Problem
from babysit.learning import dates, logfile
from babysit.learning.logfile import Row

HEADER = "date,file,line,rule_source,category,severity,issue,verdict,rationale\n"
CLEAN = (
    HEADER + "2026-03-04,app.py,12,python/core:x,style,minor,Zu lang é,REJECT,The linter allows it\n"
    '2026-12-25,b c.py,7-9,bot/review:y,async,major,"Two ""lines""\nof text",ACCEPT,Fixed\n'
)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(HEADER, HEADER.title()).replace("REJECT", "reject").replace("minor", "MINOR").encode(),
        ("sep=,\nOur log,,,\n\n" + CLEAN.replace("it\n", "it,\n\n,,,\n")).encode(),
        CLEAN.replace("2026-03-04", "04/03/2026").replace("2026-12-25", "25/12/2026").encode(),
        CLEAN.replace("2026-03-04", "3/4/26").replace("2026-12-25", "12/25/26").replace(",12,", ",12.0,").encode(),
    ],
)
def test_a_log_as_people_save_it_reads_as_the_clean_one(saved):
    rows = logfile.read(saved)
    assert rows == logfile.read(CLEAN.encode())
    assert (rows[0].date, rows[1].line, rows[1].issue) == (date(2026, 3, 4), "7-9", 'Two "lines"\nof text')


@pytest.mark.parametrize(
    "text", ["2026/3/4", "04.03.2026", "4 Mar 2026", "March 4th, 2026", "04-Mar-26", "2026-03-04T10:00:00Z", "46085"]
)
def test_date_spellings(text):
    assert dates.parse(text, "") == date(2026, 3, 4)


def test_the_older_header():
    old = "date,source,file,line,issue,severity,verdict,action\n"
    old += "".join(f"2026-01-02,bot,a.py,3,Slow,Major,{verdict},Done\n" for verdict in ("Accepted", "Rejected", "N/A"))
    rows = logfile.read(old.encode())
    assert rows[0] == Row(date(2026, 1, 2), "a.py", "3", "bot", "", "major", "Slow", "ACCEPT", "Done")
    assert [row.verdict for row in rows] == ["ACCEPT", "REJECT", "ACKNOWLEDGE"]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("03/04/2026,a,1,r,c,s,i,ACCEPT,x", "the date 03/04/2026 is ambiguous"),
        ("2026-02-30,a,1,r,c,s,i,ACCEPT,x", "'2026-02-30' is no date"),
        ("2026-01-01,a,12-Oct,r,c,s,i,ACCEPT,x", "'12-Oct' is no line"),
        ("2026-01-01,a,1,r,c,s,i,MAYBE,x", "'MAYBE' is no verdict"),
        ("2026-01-01,a,1,r,c,s,i,ACCEPT,x,y", "it has 10 cells"),
        ("2026-01-01,a,1", "it has 3 cells"),
        ('2026-01-01,a,1,r,c,s,i,ACCEPT,"x', "a quotation mark is not closed"),
    ],
)
def test_a_bad_row_is_named_with_its_line(row, fault):
    with pytest.raises(Problem, match=f"Nothing was imported.\nLine 5: {fault}"):
        logfile.read((CLEAN + row).encode())


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("=+-@'\"\t\r\n ,;a1é", max_size=6).map(logfile.cell))
def test_any_text_comes_back_unchanged_and_cannot_run_as_a_formula(text):
    row = Row(date(2026, 1, 1), text, "1", text, "", "", text, "ACCEPT", text)
    exported = logfile.write([row])
    assert logfile.read(exported.encode()) == [row]
    assert not any(
        cell.lstrip().startswith(tuple("=+-@")) for cells in csv.reader(io.StringIO(exported)) for cell in cells
    )
