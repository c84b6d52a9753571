"""RDF in Turtle, with Wikidata's direct properties."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import TextIO
from urllib.parse import quote

from rored.formats.graph import Fact, Node, fact_graph
from rored.formats.result import Result, one_line, to_json
from rored.relations import is_wikidata
from rored.text.dates import MONTHS

_PREFIXES = """\
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rored: <urn:rored:> .
"""
_DATE = re.compile(rf"(?:(?:(\d\d?) )?({'|'.join(MONTHS)}) |anul )?(\d{{4}})", re.ASCII)


def write_turtle(results: Iterable[Result], out: TextIO) -> None:
    with fact_graph(results) as graph:
        out.write(_PREFIXES)
        out.writelines(_describe_node(node) for node in graph.nodes() if node.type != "DATE")
        out.writelines(map(_describe_fact, graph.facts()))


def _describe_node(node: Node) -> str:
    aliases = "".join(f" ;\n    skos:altLabel {_string(alias)}@ro" for alias in node.aliases)
    return f"\n{_iri(node.id)} a {_iri(f'type/{node.type}')} ;\n    rdfs:label {_string(node.text)}@ro{aliases} .\n"


def _describe_fact(fact: Fact) -> str:
    head = _iri(fact.head.id)
    relation = f"wdt:{fact.relation}" if is_wikidata(fact.relation) else _iri(f"relation/{fact.relation}")
    tail = _date(fact.tail.text) if fact.tail.type == "DATE" else _iri(fact.tail.id)
    evidence = "".join(
        f" ;\n    rored:evidence [ rored:document {_string(each['id'])} ; rored:start {each['start']} ;"
        f" rored:end {each['end']} ; rored:sentence {_string(each['sentence'])}@ro ]"
        for each in fact.evidence
    )
    return (
        f"\n{head} {relation} {tail} .\n"
        f"[] a rdf:Statement ; rdf:subject {head} ; rdf:predicate {relation} ; rdf:object {tail} ;\n"
        f"    rored:count {fact.count} ; rored:score {fact.score:.4f}{evidence} .\n"
    )


def _iri(name: str) -> str:
    return f"<urn:rored:{quote(name)}>"


def _string(text: str) -> str:
    return to_json(one_line(text))  # Turtle has JSON's escapes


def _date(text: str) -> str:
    """A typed literal, as on Wikidata, if the text is a plain date."""
    if not (found := _DATE.fullmatch(text.lower())):
        return f"{_string(text)}@ro"
    day, month, year = found.groups()
    if not month:
        return f'"{year}"^^xsd:gYear'
    if not day:
        return f'"{year}-{MONTHS.index(month) + 1:02}"^^xsd:gYearMonth'
    with suppress(ValueError):
        return f'"{date(int(year), MONTHS.index(month) + 1, int(day))}"^^xsd:date'
    return f"{_string(text)}@ro"
