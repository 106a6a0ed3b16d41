import hashlib
import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from typesetting import typeset_document

from manifold_core.cli.main import main
from manifold_core.errors import DataError
from manifold_core.ui.lesson import exercises, parsing
from manifold_core.ui.lesson.exercises import Exercise, mark_file

METHODS = ("lle", "lpp")


def entries(exercise):
    return {
        table.name: parsing.format_table(table.values.round(3))
        for table in exercise.answer_tables()
    }


def test_a_seed_keeps_its_problem():
    """Released sheets and links hold these. Never edit them."""
    assert Exercise("lle", 7).example.points.tolist() == [[5, 1], [0, 5], [3, 0], [7, 0], [10, 5]]
    assert Exercise("lpp", 7).example.points.tolist() == [[1, 6], [4, 0], [5, 4], [1, 3], [0, 2]]
    seeds = [*range(1, 300), 999_999]
    points = [Exercise(method, seed).example.points for method in METHODS for seed in seeds]
    digest = hashlib.sha256(np.array(points, dtype=np.uint8).tobytes()).hexdigest()
    assert digest[:16] == "f3d70b6eaf5fa1de"
    assert Exercise("lle", 7).example.settings == "k = 2, d = 1, reg = 0"
    assert Exercise("lpp", 7).example.settings == "k = 2, d = 1, binary weights"


def test_a_released_answer_file_keeps_its_mark():
    content = "step,row,1,2\nexercise,lle,7,\neigenvalues,1,0.063,\nW,1,,\n"
    mark = mark_file(content.encode())
    assert (mark.exercise, mark.result, mark.steps_right) == (Exercise("lle", 7), "incomplete", 1)


@pytest.mark.parametrize("method", METHODS)
def test_a_class_gets_different_problems(method):
    problems = {Exercise(method, seed).example.points.tobytes() for seed in range(501, 801)}
    assert len(problems) == 300


@pytest.mark.parametrize("seed", range(1, 13))
def test_the_numbers_suit_a_pencil(seed):
    def whole(array):
        return np.allclose(array, np.round(array), atol=1e-9)

    lle, lpp = Exercise("lle", seed), Exercise("lpp", seed)
    for points in lle.example.points, lpp.example.points:
        distances = np.sort(cdist(points, points))
        assert (distances[:, 2] < distances[:, 3]).all()
    assert whole(10 * lle.example.steps["W"]) and whole(100 * lle.example.steps["M"])
    form = lle.tasks["eigenvalues"].partition("y = (")[2].partition(")")[0].split(", ")
    y = dict(zip(form, lle.example.steps["Y"].ravel(), strict=True))
    np.testing.assert_allclose([y["u"] + y["−u"], y["v"] + y["−v"], y["0"]], 0, atol=1e-9)
    steps = lpp.example.steps
    assert whole(steps["Z"]) and abs(steps["Q"]).max() <= 40 and whole(840 * steps["eigenvalues"])
    assert whole(6 * np.divide(*steps["eigenvectors"][:, 0]))
    for exercise in lle, lpp:
        assert mark_file(exercise.answer_file(entries(exercise))).result == "right"


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -2\n1e-1 4",
        " 1/2, −2\n\n0.1, 4,",
        "0,5;-2\r\n0,1;4;;",
        "0,5 -2\n0,1 4",
        '"0,5",-2\n"0,1",4',
        "0.5\t-2\n.1\t+4",
        "[[0.5, -2],\n [0.1, 4]]",
        "[0.5 -2; 0.1 4]",
        "(0.5,-2), (0.1,4)",
    ],
)
def test_numbers_are_read_as_people_type_them(text):
    assert parsing.parse_table(parsing.split_lines(text)).tolist() == [[0.5, -2], [0.1, 4]]


def test_an_entry_that_cannot_be_read_names_its_line():
    typed_in = {"neighbours": "1 2\n3", "W": "1 2\n\n3 2-Jan", "M": "1/0", "Y": "nan"}
    answers, problems = Exercise("lle", 1).read(typed_in)
    assert not answers
    assert problems["neighbours"] == "Line 2 has 1 number, but needs 2."
    assert 'line 3, "2-Jan"' in problems["W"] and '"1/0"' in problems["M"] and "Y" in problems


def test_a_lone_table_may_have_headings_and_row_numbers():
    exercise = Exercise("lle", 3)
    W = pd.DataFrame(exercise.example.steps["W"])
    for text in W.to_csv(), W.to_csv(index=False), W.add_prefix("V").to_csv(), W.to_string():
        read = exercises.read_single_step(exercise, "W", parsing.split_lines(text))
        np.testing.assert_allclose(read, W, atol=1e-6)


def test_a_spreadsheet_may_save_the_file_in_its_own_way():
    exercise = Exercise("lpp", 5)
    table = pd.read_csv(io.BytesIO(exercise.answer_file(entries(exercise))), dtype=str)
    is_w = table["step"] == "W"
    table[is_w] = table[is_w].replace("0", "")
    workbook = io.BytesIO()
    table.to_excel(workbook, index=False)
    german = table.iloc[::-1].to_csv(sep=";", index=False).replace(".", ",").encode("utf-16")
    for content in workbook.getvalue(), german:
        assert mark_file(content).result == "right"
    with pytest.raises(DataError, match="numbered 1 to 4"):
        exercises.read_answer_file(parsing.split_lines(table.drop(index=2).to_csv(index=False)))


def test_a_teacher_marks_a_folder_with_one_command(tmp_path, capsys):
    def hand_in(name, seed, **changes):
        exercise = Exercise("lle", seed)
        (tmp_path / name).write_bytes(exercise.answer_file(entries(exercise) | changes))

    (tmp_path / "late").mkdir()
    hand_in("=a.csv", 1)
    hand_in("b.csv", 2, W=parsing.format_table(Exercise("lle", 2).example.steps["W"].T))
    hand_in("c.csv", 3, Y="")
    hand_in("late/d.csv", 1)
    for name in "photo.jpg", ".DS_Store":
        (tmp_path / name).write_bytes(bytes(range(256)))
    (tmp_path / "zipped.zip").write_bytes(b"PK\3\4")
    for _ in range(2):
        assert main(["check", str(tmp_path), "-o", str(tmp_path / "marks.csv")]) == 0
    marks = pd.read_csv(tmp_path / "marks.csv")
    assert marks["result"].tolist() == [
        "right",
        "wrong",
        "incomplete",
        "right",
        *["unreadable"] * 2,
    ]
    assert marks["steps right"].tolist() == [5, 1, 4, 5, 0, 0]
    assert marks["shares its exercise"].tolist() == [True, False, False, True, False, False]
    assert "transposed" in marks["message"][1] and "Still to do: Y" in marks["message"][2]
    assert main(["check", str(tmp_path / "b.csv")]) == 0
    assert "wrong, 1 of 5 steps of LLE exercise 2. W is transposed" in capsys.readouterr().out
    assert main(["check", str(tmp_path / "absent")]) == 1


@pytest.mark.parametrize("method", METHODS)
def test_each_sheet_and_each_key_fills_one_page(method, tmp_path):
    sheets, key = tmp_path / "sheets.tex", tmp_path / "key.tex"
    command = ["exercises", "-n", "2", "-m", method, "--seed", "7", "--url", "http://lab/a_b/"]
    assert main([*command, "-o", str(sheets), "--key", str(key)]) == 0
    for file in sheets, key:
        log = typeset_document(file.read_text(), tmp_path)
        assert "(2 pages" in log and "Overfull" not in log and "U+" not in file.read_text()
    assert main([*command, "-o", str(tmp_path / "sheets.html")]) == 0
    page = (tmp_path / "sheets.html").read_text(encoding="utf-8")
    link = (
        f"http://lab/a_b/learn?v=1&amp;chapter=exercises&amp;exercise={method}&amp;exercise_seed=8"
    )
    assert page.count("<section>") == 2 and link in page
    for bad in ["-o", str(tmp_path / "sheets.pdf")], ["-o", str(sheets), "-n", "0"]:
        assert main([*command, *bad]) == 1
