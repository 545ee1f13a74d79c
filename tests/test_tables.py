import struct

import numpy as np
import openpyxl
import pandas as pd
import pytest

from helpers import load_data, read_table

CLEAN = "id,town,dose,n\n007,Zürich,1.5,1200\n008,None,,3\n009,Besançon,-0.25,4\n"
EUROPEAN = "id;town;dose;n\n007;Zürich;1,5;1.200\n008;None;;3\n009;Besançon;-0,25;4\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "town": ["Zürich", "None", "Besançon"],
        "dose": [1.5, np.nan, -0.25],
        "n": [1200, 3, 4],
    }
)


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, encoding="utf-8", **options):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "data.csv", **options)

    return save_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        EUROPEAN,
        "sep=;\n" + EUROPEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace(",,", ",NA,").replace("1200", '"1,200"'),
        CLEAN.replace("008", "id,town,dose,n\n008"),
        "Our trial,,,\nExported:,2024,,\n\n" + CLEAN,
        '"A title\non two lines"\n' + CLEAN,
        CLEAN + "Total,,1.25,1207\n\nSource: our clinic\n",
        "Our trial, second wave\n" + EUROPEAN,
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, text, encoding):
    pd.testing.assert_frame_equal(read(text, encoding), EXPECTED)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("1,2\n3,4\n", "numbers where column names should be"),
        ("a,,c\nx,y,z\nu,v,w\n", "which row holds the column names"),
        ("a,b\nx,1\ny,2,5\nz,3\n", "Row 3 has 3 cells"),
        ("a;b\nx;1.234\n", "'b', 1.234 could be"),
        ('a,b\nx,"1,234"\n', "'b', 1,234 could be"),
        ("a;b\nx;1.5\ny;2,5\n", "mixes decimal points and commas"),
        ("a,b\nmg,kg\n1,2\n3,4\n", "units or labels"),
        ("a,b\0\0\n", "not plain text"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_options_settle_ambiguity(read):
    assert read("a;b\nx;1.234\n", decimal=",").b[0] == 1234
    assert read("a;b\nx;1.234\n", decimal=".").b[0] == 1.234
    assert list(read("2019,2020\n3,4\n", header_row=1)) == ["2019", "2020"]


def test_unusual_shapes(read):
    assert read("Y\n1,5\n2,25\n").Y.tolist() == [1.5, 2.25]
    assert list(read(",x\n0,5\n1,6\n")) == ["Unnamed: 0", "x"]
    assert list(read("x,x\n1,2\n")) == ["x", "x.1"]
    assert read("x,y\n").shape == (0, 2)
    assert read("x,y\n1,2\n<5,3\n").x.tolist() == ["1", "<5"]
    assert read(CLEAN, as_text=True).dose.tolist() == ["1.5", "", "-0.25"]


def test_a_long_file_is_read_by_the_same_rules(read):
    table = read("x,y,n\n" + '0.5,1,"1,200"\n' * 1500 + "NA,<5,3\n")
    assert table.x.isna().sum() == 1
    assert table.y.tolist()[-2:] == ["1", "<5"]
    assert table.n.tolist()[-2:] == [1200, 3]


def test_real_data_survive_a_round_trip(read):
    nhefs = load_data("nhefs")[["seqn", "qsmk", "wt82_71", "wt71"]]
    for options in ({}, {"sep": ";", "decimal": ","}):
        pd.testing.assert_frame_equal(read(nhefs.to_csv(index=False, **options)), nhefs)


def test_excel_with_a_title_a_margin_and_formatted_ids(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our trial"], [], list(EXPECTED), [7, "Zürich", "1,5", 1200]):
        book.active.append([None, *row])
    book.active.append([])
    book.active.append([None, 8, "None", None, 3])
    book.active.append([None, 9, "Besançon", -0.25, 4])
    for cell in book.active["B"]:
        cell.number_format = "000"
    book.save(file := tmp_path / "data.XLSX")
    pd.testing.assert_frame_equal(read_table(file), EXPECTED)

    book.create_sheet("Codebook").append(["name", "meaning"])
    book.save(file)
    with pytest.raises(ValueError, match="Codebook"):
        read_table(file)
    pd.testing.assert_frame_equal(read_table(file, sheet="Sheet"), EXPECTED)


def test_stata_labels_replace_codes(tmp_path):
    pd.DataFrame({"A": [1, 2], "Y": [0.5, np.nan]}).to_stata(
        file := tmp_path / "data.dta", write_index=False, value_labels={"A": {1: "no", 2: "yes"}}
    )
    table = read_table(file)
    assert table.A.tolist() == ["no", "yes"]
    assert table.Y.isna().tolist() == [False, True]


def test_a_zero_in_a_sas_transport_file_is_zero(tmp_path):
    def header(kind, numbers="0" * 30):
        return f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{numbers}  ".encode()

    date = b"01JAN20:00:00:00"
    variable = struct.pack(">4h8s40s8s3h2s8s2hl52s", 1, 0, 8, 1, b"A".ljust(8), *[b""] * 2,
                           0, 0, 0, b"", b"", 0, 0, 0, b"")  # fmt: skip
    records = [
        header("LIBRARY"),
        b"SAS     SAS     SASLIB  9.4".ljust(64) + date,
        date.ljust(80),
        header("MEMBER", "000000000000000001600000000140"),
        header("DSCRPTR"),
        b"SAS     TRIAL   SASDATA 9.4".ljust(64) + date,
        date.ljust(80),
        header("NAMESTR", "000000000100000000000000000000"),
        variable.ljust(160),
        header("OBS"),
        (bytes(8) + b"\x41\x10" + bytes(6)).ljust(80),
    ]
    (file := tmp_path / "data.xpt").write_bytes(b"".join(records))
    assert read_table(file).A.tolist() == [0, 1]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "dta", "sas7bdat", "xpt"])
@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n"])
def test_a_damaged_file_is_named(tmp_path, suffix, content):
    (file := tmp_path / f"data.{suffix}").write_bytes(content)
    with pytest.raises(ValueError, match=f"Cannot read data.{suffix}"):
        read_table(file)


def test_a_closing_row_of_means_is_not_a_person(read):
    assert read("id,y\n1,2\n2,4\n3,6\n4,4\nMean,4\nSD,1.6\n").y.tolist() == [2, 4, 6, 4]
    assert len(read("statistic,y\nMin,2\nMax,6\nMean,4\n")) == 3


@pytest.mark.parametrize(
    "footer", [",,21,10.5", ",,,10.5", ",,21,", ",Total,21,10.5", "Summe,,21,10.5", "21,,21,10.5"]
)
def test_totals_are_known_by_their_arithmetic(read, footer):
    clean = "id,town,n,dose\n" + "".join(f"{i},Town {i},{7 - i},{i / 2}\n" for i in range(1, 7))
    pd.testing.assert_frame_equal(read(f"{clean}{footer}\n"), read(clean))


def test_unlabelled_totals_under_real_data_in_a_sheet_and_a_long_file(read, tmp_path):
    nhefs = load_data("nhefs")[["seqn", "qsmk", "wt82_71", "wt71"]]
    totalled = pd.concat([nhefs, nhefs.drop(columns="seqn").sum().round(1).to_frame().T])
    totalled.to_excel(file := tmp_path / "data.xlsx", index=False)
    pd.testing.assert_frame_equal(read_table(file), nhefs)
    pd.testing.assert_frame_equal(read(totalled.to_csv(index=False)), nhefs, check_dtype=False)


@pytest.mark.parametrize(
    "text",
    [
        "id,y\n1,5\n2,6\n,11\n",  # too few values to be sure
        "id,y\n1,5\n2,6\n3,7\n4,8\n5,9\n6,35\n",  # the ID is nobody's total
        "id,y\n1,5\n2,6\n3,7\n4,8\n,6.5\n",  # a mean
        "id,y\n1,5\n2,6\n3,7\n4,8\n5,9\n,35\n,1.58\n",  # something else below the total
    ],
)
def test_a_doubtful_last_row_is_refused(read, text):
    with pytest.raises(ValueError, match=r"may not be a person.*'y'"):
        read(text)


def test_people_are_not_mistaken_for_totals(read):
    assert len(read("x,y,z\n1,2,3\n2,4,6\n3,6,9\n")) == 3
    assert len(read("id,y\n1,5\n2,6\n3,NA\n")) == 3
    assert len(read("id,y\n1,0\n2,1\n3,0\n,1\n")) == 4
    nhefs = load_data("nhefs")
    for start in range(0, 1500, 100):
        assert len(read(nhefs[start : start + 12].to_csv(index=False))) == 12


SPACED = CLEAN.replace(",,", ",NA,").replace(",", " ")


@pytest.mark.parametrize(
    "text",
    [
        SPACED,
        SPACED.replace(".", ","),
        "  " + SPACED.replace(" ", "   ").replace("\n", " \r\n  "),
        "Our trial, in its second wave\n\n" + SPACED + "\nSource: our clinic\n",
    ],
)
def test_spaces_can_separate_columns(read, text):
    pd.testing.assert_frame_equal(read(text), EXPECTED)


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_the_row_labels_of_r_write_table(read, separator):
    table = read('"town"_"y"\n"1"_"Le Mans"_2.5\n"2"_"Pau"_NA\n'.replace("_", separator))
    assert list(table) == ["Unnamed: 0", "town", "y"]
    assert table.town.tolist() == ["Le Mans", "Pau"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b c\n1 2 3\n4  6\n7 8 9\n", "row 3 has 2 cells"),
        ("a b c\n1 2 3\n7 8 9\n4  6\n", "row 4 has 2 cells"),
        ("town body weight\nPau 70\nNice 80\n", "quotes round any name"),
        ("sex smoker town\nm yes Pau\nf no Nice\n", "one column or 3"),
    ],
)
def test_spaces_that_could_shift_a_value_are_refused(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_spaces_within_values_separate_nothing(read):
    assert list(read("Full name\nTest One\nTest Two\n")) == ["Full name"]
    assert list(read("id,dose given\n1,2 mg\n2,3 mg\n")) == ["id", "dose given"]
    assert list(read("Our trial\na, b\n1, 2\n3, 4\n")) == ["a", "b"]


def test_a_quoted_title_is_not_a_short_header(read):
    assert list(read('"Our trial"\n"town","y"\n"Pau","2"\n')) == ["town", "y"]


def test_a_very_long_line_is_not_one_word(read):
    assert read("a,b\n" + "x" * 100_000 + "," + "y" * 100_000 + "\n").shape == (1, 2)


@pytest.mark.parametrize("note", ["Source: our clinic", "* estimated", "```"])
def test_a_note_under_a_column_of_text_is_not_a_person(read, note):
    assert read(f"town,y\nPau,2\nNice,\n{note}\n").town.tolist() == ["Pau", "Nice"]
