import numpy as np
import pytest
import soundfile
from openpyxl import Workbook
from synthetic import voice

import gesticulate
from gesticulate import Cue, GesticulateError, Motion
from gesticulate.batch.lines import lines_into
from gesticulate.batch.table import with_notes

HEADER = "File,Text,Mood,Energy,Look at,Cues"
CLEAN = f'{HEADER}\nhello,"Hi, you",happy,1.5,"1,1.6,2",wave@1 hand=left; nod@2\nbye,Bye,,,,\n'
NOTES = {
    "mood": "happy",
    "energy": 1.5,
    "look_at": ((0, (1, 1.6, 2)),),
    "cues": (Cue("wave", 1, hand="left"), Cue("nod", 2)),
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "lines").mkdir()
    for name in ("bye", "hello"):
        soundfile.write(folder / f"{name}.wav", voice(3), 16_000)
    return folder


def notes_in(table, folder):
    lines = lines_into(folder.with_name("clips"), ".npz", [folder], None)
    return [line.notes for line in with_notes(lines, table, lambda notes: None)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffChapter 1\r\n\r\n" + CLEAN.upper().replace("HAPPY", "happy").replace("\n", "\r\n"),
        "sep=;\nID;Mood;Energy;Look;Cue\n"
        'lines\\Hello.wav;happy;1,5;1,1.6,2;"wave@1 hand=left\nnod@2"',
        "cues\tline\tmood\tenergy\tlook\n"
        "wave@1 hand=left, nod@2\t hello \thappy\t1.5\t1;1.6;2\n\t\t",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(folder, tmp_path, text):
    (table := tmp_path / "table.csv").write_text(text, "utf-8", newline="")
    assert notes_in(table, folder) == [{}, NOTES]


def test_a_workbook(folder, tmp_path):
    book = Workbook()
    book.active.append(HEADER.split(","))
    book.active.append(["hello", None, "happy", 1.5, "1,1.6,2", "wave@1 hand=left; nod@2"])
    book.save(table := tmp_path / "table.xlsx")
    assert notes_in(table, folder) == [{}, NOTES]


def test_a_lines_notes_are_performed_and_a_change_is_noticed(folder, tmp_path):
    (table := tmp_path / "table.csv").write_text(CLEAN)
    run = {"format": "npz", "table": table, "skip_done": True}
    bye, hello = gesticulate.generate(folder, tmp_path / "clips", **run)
    assert (bye.cues, hello.cues) == ((), NOTES["cues"])
    before = Motion.load(hello.line.output).poses
    table.write_text(CLEAN.replace("1.5", "0.2"))
    (again,) = gesticulate.generate(folder, tmp_path / "clips", **run)
    assert not np.array_equal(Motion.load(again.line.output).poses, before)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("hello", "helo", "row 2: unknown recording 'helo'"),
        ("1.5", "9", "row 2: energy must be from 0 to 2"),
        ("nod@", "ndo@", "row 2: .*ndo"),
        ('"1,1.6,2"', "1,1.6,2", "row 2: it has more cells"),
        ("bye,Bye,", "hello,Bye,sad", "row 3: row 2 is for the same"),
        ("File", "Which", "a column called file"),
    ],
)
def test_a_fault_is_refused_before_any_work(folder, tmp_path, old, new, cause):
    (table := tmp_path / "table.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(GesticulateError, match=cause):
        gesticulate.generate(folder, tmp_path / "clips", format="npz", table=table)
    assert not (tmp_path / "clips").exists()
