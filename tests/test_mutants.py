from lab import ROOT

from mutants.listed import mutants


def test_each_mutant_still_has_its_one_place():
    stale = [
        str(mutant)
        for mutant in mutants()
        if (ROOT / "statrl_cli" / mutant.file).read_text("utf-8").count(mutant.old) != 1
    ]
    assert stale == []
