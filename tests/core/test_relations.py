import csv
import gzip
import json

from rored.relations import describe, fold_inverse, inventory

NAMED_IN_THE_PAPER = "150 131 17 6885 155 156 361 527 276 31 706 206 1001 800 26 3373 40 27 159 463"


def test_every_relation_is_described_in_both_languages():
    assert {f"P{number}" for number in NAMED_IN_THE_PAPER.split()} <= set(inventory())
    for relation in inventory().values():
        assert relation.label and relation.label_ro and relation.description
        assert not set(relation.label_ro) & set("şţ")


def test_folding_ends_at_a_relation_that_is_not_folded():
    for relation in inventory().values():
        assert not relation.inverse or relation.inverse in inventory()
        assert not inventory()[fold_inverse(1, relation.id, 2)[1]].folded


def test_an_inverse_swaps_head_and_tail():
    assert fold_inverse("Cluj", "P150", "Turda") == ("Turda", "P131", "Cluj")
    assert fold_inverse("Turda", "P131", "Cluj") == ("Turda", "P131", "Cluj")
    assert describe("P26").symmetric and not describe("P131").symmetric


def test_an_unknown_relation_is_its_own_label():
    assert describe("supplies").label == "supplies"
    assert fold_inverse(1, "supplies", 2) == (1, "supplies", 2)


def test_the_inventory_covers_fewrel_and_the_native_labels(shared):
    wanted = {key for path in shared.glob("fewrel/*.json.gz") for key in json.loads(gzip.decompress(path.read_bytes()))}
    with (shared / "native/relations.tsv").open(encoding="utf-8") as file:
        wanted |= {row[0] for row in csv.reader(file, delimiter="\t") if row[0][1:].isdigit()}
    assert len(wanted) > 80
    assert wanted <= set(inventory())
