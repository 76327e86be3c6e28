import os

import pytest

from pipipong.pet.providers.folder.observer import below


@pytest.mark.parametrize(
    ("reported", "names"),
    [
        ("/Users/me/Re\u0301sume\u0301s/A.pdf", ["A.pdf"]),
        ("/users/me/résumés/old/a.pdf", ["old", "a.pdf"]),
        ("/Users/me/Résumés", []),
        ("/Users/me/Résumés-2/a.pdf", None),
        ("/Users/me", None),
        ("", None),
    ],
)
def test_a_folder_is_known_however_the_disk_spells_it(reported, names):
    assert below("/users/me/résumés".replace("/", os.sep), reported.replace("/", os.sep)) == names
