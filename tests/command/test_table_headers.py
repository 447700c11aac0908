"""Tables whose columns are up, right, down, left: the reverse of the lake's own order."""

import numpy as np
import pytest

EVAL = "eval FrozenLake-v1 --q q.csv"


@pytest.fixture
def write(qtab, tmp_path):
    """Saves the lake's exact table under a header, and returns the table."""
    q = np.array(qtab.json("solve FrozenLake-v1")["q"])

    def save(header, delimiter=",", comments="", states=False, order=(3, 2, 1, 0)):
        rows = np.column_stack([np.arange(16), q[:, order]]) if states else q[:, order]
        np.savetxt(tmp_path / "q.csv", rows, "%.17g", delimiter, header=header, comments=comments)
        return q.tolist()

    return save


def read(qtab):
    result = qtab.json(EVAL)
    return result["q"], [warning["code"] for warning in result["warnings"]]


@pytest.mark.parametrize(
    "header",
    [
        "up,right,down,left",
        "move_up,move_right,move_down,move_left",
        "MoveNorth,MoveEast,MoveSouth,MoveWest",
        "Action.UP,Action.RIGHT,Action.DOWN,Action.LEFT",
        "Q(s,up),Q(s,right),Q(s,down),Q(s,left)",
        '"Q(s, N)","Q(s, E)","Q(s, S)","Q(s, W)"',
        "Q[s,3],Q[s,2],Q[s,1],Q[s,0]",
        "a3,a2,a1,a0",
        "Action 4,Action 3,Action 2,Action 1",
        "top,right,bottom,left",
        "▲,▶,▼,◀",
        "3,2,1,0",
        "0: up,1: right,2: down,3: left",
        "^ > v <",
        "⬆️;➡️;⬇️;⬅️",
        "actions: up right down left",
        "['up', 'right', 'down', 'left']",
    ],
)
def test_a_header_is_matched_wherever_it_stands(qtab, write, header):
    for form in ({}, {"comments": "# "}, {"comments": "# ", "delimiter": " ", "states": True}):
        assert (write(header, **form), []) == read(qtab), form


@pytest.mark.parametrize(
    "header",
    ["s,N,E,S,W", "Unnamed: 0,a4,a3,a2,a1", "up,right,down,left", "s,Q(s,U),Q(s,R),Q(s,D),Q(s,L)"],
)
def test_a_header_over_a_column_of_states_is_matched(qtab, write, header):
    assert (write(header, states=True), []) == read(qtab)


def test_a_header_is_found_among_other_comments(qtab, write):
    header = "My lake\nup right down left\ngamma = 0.99"
    assert (write(header, comments="# "), []) == read(qtab)


def test_a_comment_names_columns_that_are_only_numbered(qtab, write):
    assert (write("# 0=up, 1=right, 2=down, 3=left\n0,1,2,3"), []) == read(qtab)


def test_a_legend_out_of_order_is_not_taken_for_a_header(qtab, write):
    q = write("# up=3, down=1, left=0, right=2", order=range(4))
    assert (q, ["header-unmatched"]) == read(qtab)


def test_a_markdown_fence_is_skipped_and_a_failed_cell_is_not(qtab, write, tmp_path):
    q = write("```csv\nU,R,D,L")
    file = tmp_path / "q.csv"
    file.write_text(file.read_text() + "```\n")
    assert (q, []) == read(qtab)
    file.write_text("1,2,3,4\n" + "#DIV/0!,2,3,4\n" * 15)
    assert "2:1: state 1, action 0" in qtab.refusal(EVAL)


def test_the_longest_name_in_a_label_counts(qtab, tmp_path):
    q = np.array(qtab.json("solve Taxi-v4")["q"])
    for header in ("drop_off,pick_up,go_west,go_east,go_north,go_south", "D,P,W,E,N,S"):
        np.savetxt(tmp_path / "q.csv", q[:, ::-1], "%.17g", ",", header=header)
        assert qtab.json("eval Taxi-v4 --q q.csv")["q"] == q.tolist()


@pytest.mark.parametrize("comments", ["", "# "])
@pytest.mark.parametrize("header", ["links,unten,rechts,oben", "w,a,s,d", "a0,a1,a2,a7"])
def test_a_header_that_cannot_be_matched_is_named(qtab, write, header, comments):
    assert (write(header, comments=comments, order=range(4)), ["header-unmatched"]) == read(qtab)
    for command in (EVAL, EVAL.replace("eval", "play")):
        warning = " ".join(qtab.run(command).stderr.split())
        assert ", ".join(map(repr, header.split(","))) in warning
        assert "'left', 'down', 'right', 'up'" in warning


def test_a_remark_is_no_header(qtab, write):
    assert (write("Exact values, by me", comments="# ", order=range(4)), []) == read(qtab)
