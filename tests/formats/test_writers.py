import csv
import io
import json
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

import networkx
import pytest
import rdflib

from rored.errors import RoredError
from rored.formats import FORMATS, choose_format, page

BORN = ("Ion Creangă:PER", "P19", "Humulești:LOC")
ODD = '<script>"a" & \\ {{ 7*7 }} ]]> [red]\x1b[2J'
WDT = rdflib.Namespace("http://www.wikidata.org/prop/direct/")


def test_jsonl_has_a_line_for_each_document_with_its_kept_columns(stated, written):
    kept = {"day": date(2024, 1, 2), "triples": float("nan"), "note": "a\u2028b"}
    full, empty = map(json.loads, written("jsonl", stated(BORN, fields=kept), stated(id_="2")).splitlines())
    expected = stated(BORN).extraction.to_dict()
    assert full == {"id": "1", "day": "2024-01-02", "source_triples": None, "note": "a\u2028b", **expected}
    assert empty == {"id": "2", "entities": [], "triples": []}


@pytest.mark.parametrize("name", ["jsonl", "csv", "facts", "turtle", "table"])
def test_a_document_in_parts_is_written_as_the_whole_is(stated, written, name):
    other = ("Dacia:ORG", "P159", "Mioveni:LOC")
    first = stated(BORN, last=False)
    length = len(first.document.text)
    parts = [first, stated(start=length, last=False), stated(other, BORN, start=length)]
    assert written(name, *parts) == written(name, stated(BORN, other, BORN))


@pytest.mark.parametrize("name", ["csv", "facts-csv"])
def test_no_cell_is_a_formula(stated, written, name):
    result = stated(("=1+1:PER", "P19", " @SUM(A1):LOC"), id_="-x", fields={"label": "+cmd", "change": "-5"})
    [row] = csv.DictReader(io.StringIO(written(name, result)))
    assert (row["head"], row["label"], row["id"]) == ("'=1+1", "place of birth", "'-x")
    assert row["tail"].startswith("'") and row["sentence"].startswith("'=")
    assert name != "csv" or (row["source_label"], row["change"]) == ("'+cmd", "-5")


def test_turtle_parses_with_wikidata_properties_and_typed_dates(stated, written):
    dates = ["1 martie 1837", "mai 1900", "1889", "31 februarie 1900"]
    facts = [
        BORN,
        BORN,
        (f"{ODD}:MY TYPE", "my relation>", "Iași:LOC"),
        *((BORN[0], "P569", f"{each}:DATE") for each in dates),
    ]
    graph = rdflib.Graph().parse(data=written("turtle", stated(*facts)), format="turtle")
    [(head, tail)] = graph.subject_objects(WDT.P19)
    assert [str(graph.value(node, rdflib.RDFS.label)) for node in (head, tail)] == ["Ion Creangă", "Humulești"]
    assert {(str(each), each.datatype) for each in graph.objects(head, WDT.P569)} == {
        ("1837-03-01", rdflib.XSD.date),
        ("1900-05", rdflib.XSD.gYearMonth),
        ("1889", rdflib.XSD.gYear),
        ("31 februarie 1900", None),
    }
    statement = graph.value(predicate=rdflib.RDF.predicate, object=WDT.P19)
    assert len(list(graph.objects(statement, rdflib.URIRef("urn:rored:evidence")))) == 2
    assert any(label.startswith(ODD[:20]) for label in graph.objects(None, rdflib.RDFS.label))


def test_graphml_loads_in_networkx(stated, written):
    graph = networkx.parse_graphml(written("graphml", stated(BORN, BORN, (f"{ODD}:WORK", "P50", BORN[0]), id_="\0<")))
    (head, tail, born), (odd, _, _) = sorted(graph.edges(data=True), key=lambda edge: edge[2]["relation"])
    assert (graph.nodes[head]["label"], graph.nodes[tail]["type"], born["count"]) == ("Ion Creangă", "LOC", 2)
    assert "Ion Creangă ~ Humulești" in born["evidence"] and graph.nodes[odd]["label"].startswith(ODD[:20])


def test_the_page_keeps_text_as_text_and_fetches_nothing(stated, written):
    tags, runs = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        runs.append,
    )
    parser.feed(written("html", stated(BORN, id_=ODD), stated((f'{ODD}:"><img>', ODD, BORN[0]))))
    assert {"mark", "table", "svg"} <= {tag for tag, _ in tags} and not {"script", "link", "img"} & {
        tag for tag, _ in tags
    }
    assert [each["href"] for _, each in tags if "href" in each] == ["https://www.wikidata.org/wiki/Property:P19"]
    assert ODD in runs


def test_the_page_says_what_it_leaves_out(stated, written, monkeypatch):
    for limit, value in {"MAX_CHARACTERS": 30, "MAX_ROWS": 2, "MAX_DRAWN": 1}.items():
        monkeypatch.setattr(page, limit, value)
    html = written("html", *(stated((f"Nume{number} Lung:PER", "P19", "Dej:LOC")) for number in range(3)))
    assert "Another 38 characters" in html and "The 2 most often stated, of 3" in html and "The 1 most" in html


def test_the_table_lets_no_text_command_the_terminal(stated, written):
    table = written("table", stated(BORN, (f"{ODD}:WORK", "P50", BORN[0])))
    assert "place of birth (P19)" in table and "[red]" in table and "\x1b" not in table


def test_no_results_still_make_valid_files(written):
    empty = {name: written(name) for name in FORMATS}
    assert empty["jsonl"] == empty["facts"] == "" and empty["csv"].startswith('"id","head"')
    assert len(rdflib.Graph().parse(data=empty["turtle"])) == len(networkx.parse_graphml(empty["graphml"])) == 0
    assert "No facts found" in empty["table"] and "No facts found" in empty["html"]


@pytest.mark.parametrize(
    ("name", "out", "terminal", "expected"),
    [
        (None, None, True, "table"),
        (None, None, False, "jsonl"),
        (None, "a.TTL", True, "turtle"),
        (None, "a.txt", True, "jsonl"),
        ("facts", "a.csv", False, "facts-csv"),
        ("CSV", "a.jsonl", False, "csv"),
    ],
)
def test_the_format_is_named_or_follows_from_where_it_goes(name, out, terminal, expected):
    assert choose_format(name, out and Path(out), terminal).name == expected


@pytest.mark.parametrize(("name", "out"), [("xml", None), (None, Path("a.xlsx"))])
def test_an_unknown_format_lists_the_known(name, out):
    with pytest.raises(RoredError, match="jsonl, table, csv"):
        choose_format(name, out)
