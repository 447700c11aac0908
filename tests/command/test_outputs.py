"""Where output goes, and that no failure of one output costs another."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

TRAIN = "train Walls5x5 --episodes 9000"
SWEEP = "sweep Grid3x3 --episodes 5 --runs 3"
ENDLESS = "train Walls5x5 --steps 1e15"
linux_only = pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs /proc")


def launch(qtab, *arguments, **streams):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(qtab.words(*arguments), cwd=qtab.folder, **pipes)


def finish(qtab, *arguments, **streams):
    with launch(qtab, *arguments, **streams) as process:
        out, err = process.communicate()
    return process.returncode, out, err


def names(folder):
    return sorted(file.name for file in folder.iterdir())


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize(
    "words",
    [
        "solve Grid3x3 --csv",
        f"{TRAIN} --curve",
        f"{TRAIN} --out",
        "show agent --csv",
        "show agent --report",
        f"{SWEEP} --csv",
        "export Grid3x3 --out",
        "generate maze --out",
    ],
)
def test_a_dash_gives_standard_output_just_what_a_file_gets(qtab, tmp_path, words):
    qtab.run("train Grid3x3 --episodes 3 --out agent")
    qtab.run(words, "file")
    assert finish(qtab, words, "-")[:2] == (0, (tmp_path / "file").read_bytes())
    assert names(tmp_path) == ["agent", "file"]


@linux_only
@pytest.mark.parametrize(
    "path",
    [
        "-",
        "/dev/stdout",
        "/dev/stderr",
        "/dev/fd/{0}",
        "/proc/self/fd/{0}",
        "/proc/{1}/fd/{0}",
        "link",
    ],
)
def test_an_open_descriptor_is_written_through(qtab, tmp_path, path):
    table = qtab.text("solve Grid3x3 --csv -")
    (tmp_path / "log").write_text("old\n")
    with open(tmp_path / "log", "a") as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        stream = {"-": "stdout", "/dev/stdout": "stdout", "/dev/stderr": "stderr"}.get(path)
        given = {stream: log} if stream else {"pass_fds": [log.fileno()]}
        finish(qtab, "solve Grid3x3 --csv", path.format(log.fileno(), os.getpid()), **given)
        log.write("new\n")
    assert (tmp_path / "log").read_text() == f"old\n{table}new\n"


def test_clashes_over_a_descriptor_are_refused(qtab):
    assert "both take standard output" in qtab.refusal("solve Grid3x3 --csv - --json")
    assert "both take standard output" in qtab.refusal(ENDLESS, "--out - --curve /dev/stdout")
    assert "Bad file descriptor" in qtab.refusal(ENDLESS, "--out /dev/fd/77")
    assert "--svg needs a folder" in qtab.refusal(ENDLESS, "--svg -")


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_costs_no_file(qtab, tmp_path, closed_pipe, stream):
    # Its JSON overflows the stream's buffer, and it has warnings.
    train = "train Taxi --episodes 30 --json --out agent --curve curve --report page"
    for words in (train, f"{SWEEP} --lambda 0.5 --csv runs --report sweep"):
        status, _, _ = finish(qtab, words, **{stream: closed_pipe})
        assert status == (-signal.SIGPIPE if stream == "stdout" else 0)
    assert names(tmp_path) == ["agent", "curve", "page", "runs", "sweep"]


def test_a_curve_whose_reader_leaves_costs_no_training(qtab, closed_pipe):
    finish(qtab, TRAIN, "--curve - --out agent", stdout=closed_pipe)
    assert qtab.json("show agent")["episodes"] == 9000


@pytest.mark.parametrize("words", [f"{ENDLESS} --curve -", "trace Grid3x3 --steps 1e15"])
def test_work_for_a_reader_alone_ends_quietly_with_it(qtab, closed_pipe, words):
    status, _, notes = finish(qtab, words, stdout=closed_pipe)
    assert status == -signal.SIGPIPE
    assert b"qtab:" not in notes


def test_a_closed_standard_stream_spoils_no_file(qtab, tmp_path):
    qtab.run(TRAIN, "--curve whole")
    finish(qtab, TRAIN, "--curve - --out agent", preexec_fn=lambda: os.close(2))
    finish(qtab, TRAIN, "--curve curve", preexec_fn=lambda: os.close(1))
    assert (tmp_path / "curve").read_text() == (tmp_path / "whole").read_text()
    assert qtab.json("show agent")["episodes"] == 9000


def test_a_curve_that_fails_costs_neither_the_agent_nor_the_result(qtab, tmp_path):
    done = qtab.run(
        TRAIN,
        "--curve curve --out agent --json",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )
    assert done.stderr.count("cannot write 'curve'") == 1
    assert '"episodes":9000' in done.stdout.replace(" ", "")
    assert names(tmp_path) == ["agent"]
    assert qtab.json("show agent")["episodes"] == 9000


def test_an_agent_that_cannot_be_saved_goes_to_a_named_rescue_file(qtab, tmp_path, closed_pipe):
    status, _, notes = finish(qtab, TRAIN, "--out -", stdout=closed_pipe)
    (rescue,) = names(tmp_path)
    assert status == 1
    assert f"saved as {rescue} instead" in notes.decode()
    assert qtab.json("show", rescue)["episodes"] == 9000


def test_an_interrupted_agent_whose_folder_has_gone_is_rescued(qtab, tmp_path):
    (tmp_path / "folder").mkdir()
    with launch(qtab, ENDLESS, "--out folder/agent --curve -") as process:
        process.stdout.read(1)
        (tmp_path / "folder").rmdir()
        process.terminate()
        _, notes = process.communicate()
    (rescue,) = names(tmp_path)
    assert f"--resume {rescue}" in notes.decode()
    assert qtab.json("show", rescue)["steps"] > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_users_file_in_a_sticky_folder_is_refused_before_training(qtab):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o1777)
        (folder / "agent").touch()
        (folder / "agent").chmod(0o666)
        words = [shutil.copy(qtab.program, folder), *ENDLESS.split(), "--out", "agent"]
        done = subprocess.run(words, cwd=folder, user=65534, capture_output=True, text=True)
    assert done.returncode == 2
    assert "cannot replace another user's 'agent'" in done.stderr


def test_a_kill_leaves_no_draft(qtab, tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_RDWR))
    except (AttributeError, OSError):
        pytest.skip("this file system has no nameless files")
    with launch(qtab, ENDLESS, "--out agent --curve curve") as process:
        assert b"Training" in process.stderr.readline()
        process.kill()
    assert names(tmp_path) == []


def test_a_link_is_written_through_whether_or_not_it_dangles(qtab, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("folder/next")
    (tmp_path / "folder/next").symlink_to("../table")
    for world in ("Grid3x3", "Walls5x5"):
        qtab.run("solve", world, "--csv link")
        assert (tmp_path / "table").read_text() == qtab.text("solve", world, "--csv -")
    assert (tmp_path / "link").is_symlink()
    assert names(tmp_path) == ["folder", "link", "table"]


def test_work_that_never_pauses_shows_progress(qtab, tmp_path):
    for pipe in ("stuck", "unread"):
        os.mkfifo(tmp_path / pipe)  # Opening it waits for ever.
    commands = {
        "Solving": "solve stuck",
        "Judging": "eval --random stuck",
        "Reporting": "train Grid3x3 --episodes 500 --report unread",
    }
    processes = {what: launch(qtab, words) for what, words in commands.items()}
    try:
        for what, process in processes.items():
            line = next(line for line in process.stderr if line.endswith(b" s so far\n"))
            assert line.decode().startswith(what)
    finally:
        for process in processes.values():
            process.kill()
            process.communicate()
