import json
from pathlib import Path

from tests.command_line import cli
from tests.examples import ADVERT
from tests.pictures import draw, needs_pictures
from tests.scene import train


@needs_pictures
def test_check_shows_what_was_read_and_doctor_the_scripts(db_path):
    train(db_path)
    Path("advert.jpg").write_bytes(draw(ADVERT))
    found = json.loads(cli("check", "--picture", "advert.jpg", "--json").stdout)
    assert (found["verdict"], "crypto" in found["picture_text"]) == ("unsure", True)
    assert "No such file" in cli("check", "--picture", "lost.jpg").stderr
    assert "Pictures: reads Latin, Chinese" in cli("doctor").stdout
