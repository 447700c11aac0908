import xml.etree.ElementTree as ElementTree

import pytest


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("train Taxi-v4", "epsilon length policy return success"),
        (
            "sweep Grid3x3 --alpha 0.1,0.5 --runs 4",
            "gap greedy_value-by-alpha length q_error regret return start_bias success "
            "total_reward training_mean_return-by-alpha value_error",
        ),
    ],
)
def test_svg_writes_a_well_formed_file_for_each_picture(qtab, command, names):
    qtab.run(command, "--episodes 50 --svg pictures/")
    files = sorted((qtab.folder / "pictures").iterdir())
    assert [file.stem for file in files] == names.split()
    for file in files:
        assert ElementTree.parse(file).getroot().tag == "{http://www.w3.org/2000/svg}svg"


@pytest.mark.parametrize("verb", ["train", "sweep"])
@pytest.mark.parametrize(
    "flags",
    [
        "--report no/page.html",
        "--report map.txt",
        "--svg no/pictures",
        "--svg map.txt",
        "--svg same --report same",
    ],
)
def test_a_bad_path_is_refused_before_any_training(qtab, verb, flags):
    (qtab.folder / "map.txt").write_text("SG")
    qtab.refusal(verb, "map.txt --steps 1e14", flags)
    assert [file.name for file in qtab.folder.iterdir()] == ["map.txt"]
