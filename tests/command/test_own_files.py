"""Logs, models, maps, tables and policies as people have them."""

import collections
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

LOG = """state,action,reward,next_state,terminated
home,walk,-1.5,park,False
park,rest,2.25,home,True
"""


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n"),
        LOG.replace(",", ";").replace(".", ","),
        LOG.replace(",", "\t"),
        LOG.replace(",", " "),
        LOG.replace(",", ", ").upper().replace("HOME", "home").replace("PARK", "park"),
        "My log\n\n" + LOG + ",,,,\n\n",
        "# " + LOG,
        LOG + LOG,
        LOG.replace("2.25,home", "9/4,"),
        "\n".join('"' + line.replace(",", '","') + '"' for line in LOG.splitlines()),
        "|obs|act|rew|next obs|done|\n|-|-|-|-|-|\n"
        "|home|walk|-1.5|park|0|\n|park|rest|2.25|home|1.0|\n",
        ",Rewards,note,s,a,s'\n0,-1.5,x;y,home,walk,park\n1,2.25,,park,rest,out\n",
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(qtab, write, text):
    solved = qtab.json("solve --gamma 1", write("log.csv", text))
    assert solved["values"][:2] == [0.75, 2.25] and solved["state_names"][:2] == ["home", "park"]
    assert solved["estimate"] is None


def test_whole_numbers_are_state_numbers(qtab, write):
    solved = qtab.json("solve --gamma 0.5", write("log.txt", "s,a,r,sp\n2,0,0,1.0\n1,0,3,2.0\n"))
    assert solved["values"] == [0, 4, 2] and "state_names" not in solved
    far = qtab.json(
        "solve --gamma 0.5", write("far.csv", "s,a,r,sp\n900000001,0,0,-1\n-1,0,3,900000001\n")
    )
    assert far["values"] == [2, 4] and far["state_names"] == ["900000001", "-1"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LOG.replace("2.25", "lots"), "log.csv:3:11: reward must be a finite number, not 'lots'"),
        (LOG.replace("2.25", '"2,250"'), "log.csv:3:11: '2,250' is ambiguous"),
        (LOG.replace("2.25", "1e200"), "log.csv:3:1: reward 1e+200 is not"),
        (LOG.replace("park,rest", "#park,rest"), "log.csv:3:1: this may be a row or a comment"),
        ("s;a;r;sp\n0;0;2,5;0\n0;0;1.000;0\n", "log.csv:3:5: '1.000' is ambiguous"),
        (LOG.replace("True", "maybe"), "log.csv:3:21: terminated must be true or false"),
        (LOG.replace("walk", ""), "log.csv:2:6: this row has no action"),
        (LOG.replace(",True", ""), "log.csv:3:16: this row has 4 cells, but the header has 5"),
        (LOG.replace("park,rest", "(1, 2),rest"), "put a label that holds commas in quotes"),
        (LOG.replace("next_state", "then"), "no column 'next_state'"),
        ("s,obs,a,r,sp\n0,0,0,0,0\n", "both 's' and 'obs' may be the column state"),
        (LOG.splitlines()[0], "it has a header, but no rows"),
        (
            "s,a,r,sp\n\n0,0,0,1\n2,0,0,0\n1,0,0,2\n0,0,0,1\n",
            "log.csv:4:1: it does not start where",
        ),
        (
            "s,a,r,sp,p\nx,go,0,x,1\ny,go,0,x,.5\n",
            "log.csv:3:1: state y, action go: probabilities sum to 0.5",
        ),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_cause(qtab, write, text, words):
    assert words in qtab.refusal("solve", write("log.csv", text))


def test_what_a_file_may_not_have_meant_is_pointed_out(qtab, write):
    text = LOG.replace("park,rest", "Park,rest").replace("terminated", "over")
    solved = qtab.json("solve", write("log.csv", text))
    assert "'park' and 'Park'" in solved["warnings"][0]["message"]
    assert [note.split(": ")[1] for note in solved["world"]["notes"]] == ["'over'", "'park'"]


def test_a_state_may_start_like_a_comment(qtab, write):
    text = "s,a,p,sp,r\n#1,go,1,#2,5\n# a remark, with, some, commas, too\n#2,go,1,end,1\n"
    assert qtab.json("solve --gamma 1", write("model.csv", text))["optimal"]["value"] == 6


def test_a_model_starts_in_its_first_row_and_ends_where_it_has_none(qtab, write):
    name = write(
        "model.csv",
        "state,action,probability,next_state,reward\nb,go,1/4,a,0\na,go,1,end,8\nb,go,75%,end,0\n",
    )
    solved = qtab.json("solve --gamma 1", name)
    assert solved["optimal"]["value"] == 2 and "estimate" not in solved
    assert qtab.json("solve --gamma 1 -o start=a", name)["optimal"]["value"] == 8
    assert "unknown state 'q'" in qtab.refusal("solve -o start=q", name)
    assert "state end: it is a start" in qtab.refusal("solve -o start=end", name)


@pytest.mark.parametrize(
    ("text", "tiles", "steps"),
    [
        ("2,0,1,0\n0,0,1,3\n0,0,0,0\n", "0=floor,1=wall,2=start,3=goal", 6),
        (
            "2.0e+00 0.0e+00 -1.0e+00\n0.0e+00 0.0e+00 1.0e+01\n",
            "0=floor,-1=hole,2=start,10=goal",
            3,
        ),
        ("#####\n#A  #\n# #B#\n#####\n", "#=wall,space=floor,A=start,B=goal", 3),
        ("🐭⬛🧀\n⬜\ufe0f⬜⬜\n", "🐭=start,⬛=wall,🧀=goal,⬜=floor", 4),
    ],
)
def test_a_map_may_have_any_alphabet(qtab, write, text, tiles, steps):
    name = write("map.txt", text)
    assert "-o tiles=" in qtab.refusal("solve", name)
    assert qtab.json("solve --gamma 0.5 -o", f"tiles={tiles}", name)["optimal"]["value"] == 0.5 ** (
        steps - 1
    )


def test_what_is_wrong_with_a_map_is_named(qtab, write):
    assert (
        "The map has no G"
        in qtab.json("solve", write("map.txt", "S..F\n"))["warnings"][0]["message"]
    )
    assert "unknown kind of tile 'wal'" in qtab.refusal("solve map.txt -o tiles=S=wal")
    for text in (
        "{0: {0: [(1.0, 0, 0.0, False)]}}",
        "discount: 0.95\nvalues: reward\nstates: left right\n",
    ):
        assert "this is not a map" in qtab.refusal("solve", write("world.txt", text))
    assert "a Python pickle" in qtab.refusal("solve", write("world.pkl", pickle.dumps({})))


Q = np.array([[0, 0.25, 0.5, 0], [0, 0, 1, 0.25], [0, 0, 0, 0]])
MOVES = ["left", "down", "right", "up"]
FRAME = pd.DataFrame(Q, columns=MOVES)


def npy(array):
    return lambda file: np.save(file, array)


TABLES = {
    "npy": npy(Q),
    "npy of 32 bits, column by column": npy(np.asfortranarray(Q, np.float32)),
    "npy of 16 bits, big-endian, as a grid": npy(Q.astype(">f2").reshape(1, 3, 4)),
    "safetensors": safetensors.numpy.save({"weights": Q.astype(np.float32)}),
    "lists": json.dumps(Q.tolist()),
    "in a fence": f"```json\n// learned\n{Q.tolist()}\n```\n",
    "by state": json.dumps(dict(enumerate(Q.tolist())), indent=2),
    "by state and action": FRAME.to_json(orient="index"),
    "by action and state": FRAME.iloc[:, ::-1].to_json(),
    "records": FRAME.to_json(orient="records"),
    "by pair": json.dumps({str(pair): Q[pair] for pair in np.ndindex(3, 4)}),
    "by square": str({(0, state): row for state, row in enumerate(Q.tolist())}),
    "a Python dict": str(dict(enumerate(Q))),
    "a defaultdict": str(collections.defaultdict(lambda: 0, enumerate(Q[:2]))),
    "a printed array": str(Q),
    "an array's repr": repr(Q.astype(np.float32)),
    "a printed DataFrame": FRAME.to_string(),
    "a printed DataFrame of numbers": pd.DataFrame(Q).to_string(),
    "an index of floats": FRAME.set_axis([0.0, 1.0, 2.0]).iloc[::-1].to_csv(),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_reads_the_same_in_every_form(qtab, write, tmp_path, form):
    if callable(content := TABLES[form]):
        with open(tmp_path / "table", "wb") as file:
            content(file)
    else:
        write("table", content)
    judged = qtab.json("eval --q table", write("map.txt", "SFG"))
    assert judged["q"] == Q.tolist() and judged["gap"] == 0 and judged["warnings"] == []


def test_a_bad_table_is_refused_and_a_pickle_is_never_opened(qtab, write, tmp_path):
    write("map.txt", "SFG")
    np.save(tmp_path / "dict.npy", {0: 1}, allow_pickle=True)
    np.save(tmp_path / "turned.npy", Q.T)
    np.savez(tmp_path / "many.npz", Q)
    refusals = {
        "dict.npy": "a Python pickle",
        write("q.pkl", pickle.dumps(Q)): "a Python pickle",
        "turned.npy": "is it transposed?",
        write("cut.npy", (tmp_path / "turned.npy").read_bytes()[:-8]): "cut short",
        "many.npz": "an archive",
        write(
            "ragged.json", "[[0, 0, 0, 0],\n [0, 0]]"
        ): "ragged.json:2:2: this must be a list of 4",
        write("far.json", '{"7": [0, 0, 0, 0]}'): "far.json:1:2: the world has no state '7'",
        write("nan.json", json.dumps((Q * np.nan).tolist())): "state 0, action left: it is allowed",
    }
    for name, words in refusals.items():
        assert words in qtab.refusal("eval map.txt --q", name)
    lacking = qtab.json("eval map.txt --q", write("part.json", '{"0": [0, 0, 1, 0]}'))
    assert lacking["warnings"][0]["code"] == "values-missing"


@pytest.mark.parametrize(
    "text",
    [
        "2\n2\n0\n",
        "right right left\n",
        "action\n2.0\n2.0\n0\n",
        ",0\n0,2\n1,2\n2,0\n",
        "My policy\n\nState;Action\n1;RIGHT\n0;right\n",
        "state,action,probability\n0,right,1\n1,right,1\n",
        "0,0,1,0\n0,0,1,0\n1,0,0,0\n",
        "state,right,left,up,down\n0,1,0,0,0\n1,1,0,0,0\n2,0,1,0,0\n",
        "[2, 2, null]",
        "→ → G",
        "{0: 'right', 1: {'right': 1.0}}",
        '[{"state": 1, "action": "right"}, {"state": 0, "action": 2}]',
        '{"0": "right", "1": 2}',
        "{0: {'right': 1.0}, 1: {'right': 1.0}}",
        "{(0, 0): 2, (0, 1): 2}",
    ],
)
def test_a_policy_reads_the_same_in_every_form(qtab, write, text):
    judged = qtab.json("eval --gamma 0.5 --policy", write("policy", text), write("map.txt", "SFG"))
    assert judged["values"][:2] == [0.5, 1] and judged["verdict"] == "optimal"


def test_a_bad_policy_is_refused(qtab, write):
    refusals = {
        "state,action\n0,jump\n": "policy:2:3: the world has no action 'jump'",
        "state,action\n0,right\n0,left\n": "policy:3:1: an earlier row is for the same state",
        "state,action\n0,right\n": "state 1: the policy comes to this state, but has no action",
        "step,state,action\n3,0,right\n": "give the policy's own horizon",
        json.dumps(Q.tolist()): "state 0: the policy's probabilities sum to 0.75",
    }
    for text, words in refusals.items():
        assert words in qtab.refusal(
            "eval --policy", write("policy", text), write("map.txt", "SFG")
        )


def test_costs_that_never_end_point_to_the_other_objectives(qtab, write):
    name = write("model.csv", "state,action,probability,next_state,reward\nx,pay,1,x,-1\n")
    message = qtab.json("solve --gamma 1", name)["warnings"][0]["message"]
    assert "--average" in message and "--horizon" in message
    assert qtab.json("solve --average", name)["gain"] == -1
